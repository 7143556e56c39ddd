package io.shardline.it.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Ports;
import io.shardline.local.Wait;
import io.shardline.protocol.Command;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stated limits, on a proxy with a small heap. It would exit if that ran out, and a bystander would notice. */
class LimitsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final int MB = 1 << 20;

    private static TestProxy proxy;
    private static Connection bystander;
    private static Socket silent;

    @BeforeAll
    static void start() throws SQLException, IOException {
        proxy = cluster.packagedProxy(cluster.rulesInFile(Site.rules("")), "-Xmx128m", "-XX:TieredStopAtLevel=1");
        proxy.execute(Site.ITEMS);
        proxy.execute("CREATE TABLE plain (id INT)");
        silent = open(proxy);
        bystander = proxy.connect();
        Sql.execute(bystander, "SET @mine = 7", "BEGIN", "INSERT INTO items (id, amount) VALUES (100, 1), (102, 1)");
    }

    @AfterAll
    static void theBystanderIsUntouchedAndAClientThatNeverLoggedInIsGone() throws SQLException, IOException {
        Sql.execute(bystander, "COMMIT");
        assertThat(Sql.lines(bystander, "SELECT @mine, COUNT(*) FROM items WHERE id IN (100, 102)"))
                .containsExactly("7|2");
        bystander.close();
        assertThat(rest(silent)).contains("mysql_native_password");
    }

    private static Socket open(TestProxy to) throws IOException {
        Socket socket = new Socket();
        socket.connect(Ports.loopback(to.port()));
        socket.setSoTimeout(60_000);
        return socket;
    }

    /** All that the proxy sends until it hangs up. */
    private static String rest(Socket socket) throws IOException {
        try (socket) {
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }

    private static WireClient client() throws IOException {
        return new WireClient(proxy.port(), TestCluster.APP, "shop");
    }

    private static int code(Reply reply) {
        return reply instanceof Reply.Failure failure ? failure.code() : 0;
    }

    @Test
    void aLargePacketBeforeTheLoginIsRefusedByItsHeader() throws IOException {
        Socket socket = open(proxy);
        socket.getOutputStream()
                .write(new Payload().integer(3, 33 << 10).integer(1, 1).toArray());

        assertThat(rest(socket)).contains("Got a packet bigger than");
    }

    @Test
    void aStatementMayFillItsShareOfTheHeapAndNoMore() throws IOException {
        try (WireClient client = client()) {
            assertThat(code(client.query("SELECT LENGTH('" + "x".repeat(12 * MB) + "')")))
                    .isZero();
            assertThat(client.query("SELECT 1" + ",1".repeat(4 * MB)).toString())
                    .contains("code=9009", "tokens");

            assertThat(client.query("SELECT id FROM items WHERE note = '" + "x".repeat(12 * MB) + "'")
                            .toString())
                    .contains("code=9009", "copies for 4 tables");
            assertThat(code(client.query("DO 1" + ", IS_USED_LOCK('a')".repeat(1001))))
                    .isEqualTo(9009);
            assertThat(code(client.query("SELECT /* shardline: " + "x".repeat(MB) + " */ id FROM items")))
                    .isZero();

            // Past the limit, the proxy hangs up without reading on.
            assertThatThrownBy(() -> {
                        assertThat(code(client.query("SELECT '" + "x".repeat(40 * MB) + "'")))
                                .isEqualTo(1153);
                        client.query("SELECT 1");
                    })
                    .isInstanceOf(IOException.class);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT %s FROM items                               | (        | )
            SELECT %s FROM plain                               | ABS(     | )
            SELECT %s FROM items                               | (SELECT  | )
            SELECT %s FROM items                               | 'NOT '   | ''
            SELECT %s FROM items                               | 'CASE WHEN 1 THEN ' | ' END'
            SELECT * FROM %s                                   | (        | )
            SELECT * FROM information_schema.tables WHERE %s   | (        | )
            SET @n = %s                                        | (        | )
            SHOW TABLES WHERE %s                               | (        | )
            INSERT INTO items (id) VALUES (%s)                 | (        | )
            INSERT INTO items (id) VALUES (1) ON DUPLICATE KEY UPDATE amount = %s | ABS( | )
            UPDATE items SET amount = %s                       | (        | )
            CREATE TABLE deep (id INT DEFAULT %s)              | (        | )
            CREATE VIEW deep AS SELECT %s                      | ABS(     | )
            CREATE PROCEDURE deep() %s                         | 'BEGIN ' | '; END'
            CREATE FUNCTION deep() RETURNS INT RETURN %s       | ABS(     | )
            %s                                                 | 'EXPLAIN ROUTE ' | ''
            """)
    void deepNestingIsRefused(String statement, String open, String close) throws IOException {
        try (WireClient client = client()) {
            Reply reply = client.query(statement.formatted(open.repeat(50_000) + " 1" + close.repeat(50_000)));

            assertThat(code(reply)).as(reply.toString()).isIn(9009, 1064);
        }
    }

    @Test
    void preparedStatementsAreLimitedInNumberAndSize() throws IOException {
        try (WireClient client = client()) {
            WireClient.Prepared first = client.prepare("COMMIT");
            for (int i = 1; i < 16_382; i++) {
                client.send(Payload.command(Command.STMT_PREPARE).text("COMMIT"));
                if (i % 1000 == 0 || i == 16_381) {
                    for (int unread = (i - 1) % 1000; unread >= 0; unread--) {
                        assertThat(client.readPacket().get(0)).isZero();
                    }
                }
            }
            assertThatThrownBy(() -> client.prepare("COMMIT")).hasMessageContaining("code=1461");
            assertThat(code(client.query("PREPARE s FROM 'COMMIT'"))).isEqualTo(1461);
            client.send(Payload.command(Command.STMT_CLOSE).integer(4, first.id()));
            client.prepare("COMMIT");
        }
        String large = "COMMIT /* " + "x".repeat(MB) + " */";
        try (WireClient client = client()) {
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 200; i++) {
                            client.prepare(large);
                        }
                    })
                    .hasMessageContaining("code=9043");
        }
    }

    @Test
    void longDataIsLimitedOverAllOfASessionsStatements() throws IOException {
        try (WireClient client = client()) {
            WireClient.Prepared last = null;
            for (int i = 0; i < 40; i++) {
                last = client.prepare("DO ?");
                client.send(Payload.command(Command.STMT_SEND_LONG_DATA)
                        .integer(4, last.id())
                        .integer(2, 0)
                        .bytes(new byte[4 * MB]));
            }

            assertThat(client.execute(last, List.of(1L)).toString()).contains("code=9009", "long data");
        }
    }

    @Test
    void openCursorsAreLimited() throws IOException {
        try (WireClient client = client()) {
            for (int open = 0; open <= 512; open++) {
                client.send(Payload.command(Command.STMT_EXECUTE)
                        .integer(4, client.prepare("SELECT 1").id())
                        .integer(1, 1)
                        .integer(4, 1));
                if (open < 512) {
                    client.readPacket();
                    client.readPacket();
                    assertThat(WireClient.isEof(client.readPacket())).isTrue();
                }
            }
            assertThat(client.readReply().toString()).contains("code=9043", "512 open cursors");
        }
    }

    @Test
    void variablesAreLimitedAndTheEarlierOnesKept() throws IOException {
        try (WireClient client = client()) {
            assertThat(code(client.query("SET @a = REPEAT('x', 3000000)"))).isZero();
            assertThat(code(client.query("SET @b = REPEAT('x', 3000000)"))).isEqualTo(9009);
            assertThat(((Reply.Rows) client.query("SELECT LENGTH(@a)")).rows()).containsExactly(List.of("3000000"));
        }
    }

    @Test
    void aFullProxyDropsAClientThatHasNotLoggedInAndThenRefuses() throws SQLException, IOException {
        try (TestProxy small = cluster.proxy(Site.rules("") + "proxy: {max-connections: 2}\n");
                Connection first = small.connect();
                Connection second = small.connect()) {
            assertThat(rest(open(small))).contains("Too many connections");
            assertThat(first.isValid(30) && second.isValid(30)).isTrue();
        }
        try (TestProxy small = cluster.proxy(Site.rules("") + "proxy: {max-connections: 2}\n");
                Socket first = open(small);
                Socket second = open(small)) {
            assertThat(first.getInputStream().read()).isPositive();
            assertThat(second.getInputStream().read()).isPositive();
            small.execute("SELECT 1");
        }
    }

    @Test
    void malformedTrafficEndsAtMostItsOwnConnection() throws IOException, SQLException {
        Random random = new Random(1);
        for (int round = 0; round < 150; round++) {
            byte[] noise = new byte[random.nextInt(40)];
            random.nextBytes(noise);
            try (Socket socket = open(proxy)) {
                socket.getOutputStream()
                        .write(new Payload()
                                .integer(3, noise.length)
                                .integer(1, 1)
                                .bytes(noise)
                                .toArray());
            }
            try (WireClient client = client()) {
                long id =
                        client.prepare("SELECT amount FROM items WHERE id = ?").id();
                client.query("BEGIN");
                client.query("UPDATE items SET amount = 0 WHERE id = 1");
                client.send(Payload.command(round % 32).integer(4, id).bytes(noise));
            }
            assertThat(Sql.value(bystander, "SELECT amount FROM items WHERE id = 1"))
                    .isEqualTo("10");
        }
        Wait.until(
                "only the bystander holds connections",
                () -> proxy.metric("shardline_pool_connections", "state=busy") == 2);
    }
}
