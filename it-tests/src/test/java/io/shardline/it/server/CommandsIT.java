package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The protocol at the level of packets, compared with one server's where both should agree. */
class CommandsIT {
    private static final int MULTI_STATEMENTS = 1 << 16;
    private static final int FOUND_ROWS = 1 << 1;
    /** IN_TRANS, AUTOCOMMIT, MORE_RESULTS, NO_BACKSLASH_ESCAPES and IN_TRANS_READONLY. */
    private static final int SESSION_FLAGS = 0x1 | 0x2 | 0x8 | 0x200 | 0x2000;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(cluster, Items.RULES);
        cluster.reference().execute("CREATE SCHEMA shop", "USE shop", Items.CREATE, Items.FILL);
    }

    @BeforeEach
    void refill() throws SQLException {
        Items.refill(proxy);
    }

    @Test
    void statusFlagsAreOneServers() throws IOException {
        try (WireClient ours = connect(0);
                WireClient theirs = new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop")) {
            for (String sql : List.of(
                    "SELECT 1",
                    "BEGIN",
                    "UPDATE items SET amount = 11",
                    "COMMIT AND CHAIN",
                    "ROLLBACK",
                    "START TRANSACTION READ ONLY",
                    "SELECT COUNT(*) FROM items",
                    "COMMIT",
                    "SET autocommit = 0",
                    "SELECT 1",
                    "SELECT amount FROM items WHERE id = 2",
                    "SET sql_mode = 'NO_BACKSLASH_ESCAPES'",
                    "SET autocommit = 1",
                    "UPDATE items SET amount = 10",
                    "SET sql_mode = DEFAULT")) {
                assertThat(flags(ours.query(sql))).as(sql).isEqualTo(flags(theirs.query(sql)));
            }
        }
    }

    @Test
    void foundRowsIsEachClientsOwn() throws IOException {
        try (WireClient changed = connect(0);
                WireClient matched = connect(FOUND_ROWS)) {
            for (int round = 0; round < 3; round++) {
                assertThat(affected(changed.query("UPDATE items SET amount = 10")))
                        .isZero();
                assertThat(affected(matched.query("UPDATE items SET amount = 10")))
                        .isEqualTo(8);
            }
        }
    }

    @Test
    void infoTextAddsUpTheShards() throws IOException {
        try (WireClient client = connect(0)) {
            assertThat(info(client, "UPDATE items SET amount = IF(id < 3, 11, 10)"))
                    .endsWith("Rows matched: 8  Changed: 3  Warnings: 0");
            assertThat(info(client, "INSERT IGNORE INTO items (id, amount) VALUES (1,1), (8,1), (12,1), (10,1)"))
                    .endsWith("Records: 4  Duplicates: 1  Warnings: 1");
        }
    }

    @Test
    void aMultiStatementRunsInOrderUntilItsFirstError() throws IOException {
        try (WireClient client = connect(MULTI_STATEMENTS)) {
            Reply first =
                    client.query("SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT '\\', ';'; SELECT nope FROM items;"
                            + " DELETE FROM items");

            assertThat(flags(first) & 0x8).isNotZero();
            assertThat(rows(client.readReply())).containsExactly(List.of("\\", ";"));
            assertThat(code(client.readReply())).isEqualTo(1054);
            assertThat(rows(client.query("SELECT COUNT(*) FROM items;"))).containsExactly(List.of("8"));
        }
    }

    @Test
    void multiStatementsAreOffUntilAskedFor() throws IOException {
        try (WireClient client = connect(0)) {
            assertThat(code(client.query("SELECT 1; DELETE FROM items"))).isEqualTo(1064);
            assertThat(rows(client.query("SELECT 1; -- a comment"))).hasSize(1);

            client.send(Payload.command(0x1B).integer(2, 0));
            assertThat(WireClient.isEof(client.readPacket())).isTrue();
            client.query("BEGIN;".repeat(20_000) + "SELECT 2");
            for (int i = 1; i < 20_000; i++) {
                client.readReply();
            }
            assertThat(rows(client.readReply())).containsExactly(List.of("2"));
        }
    }

    @Test
    void pipelinedCommandsAreAnsweredInOrder() throws IOException {
        try (WireClient client = connect(0)) {
            for (int i = 0; i < 300; i++) {
                client.send(Payload.command(WireClient.COM_QUERY)
                        .text("SELECT id, " + i + " FROM items WHERE id = " + i % 8));
                client.send(Payload.command(0x0E));
            }
            for (int i = 0; i < 300; i++) {
                assertThat(rows(client.readReply())).containsExactly(List.of("" + i % 8, "" + i));
                assertThat(client.readReply()).isInstanceOf(Reply.Ok.class);
            }
        }
    }

    @Test
    void packetsOverSixteenMegabytesPassBothWays() throws IOException {
        try (WireClient client = connect(0)) {
            // With its length prefix, the first value fills a packet exactly.
            for (int length : new int[] {0xFFFFFF - 4, 17 << 20}) {
                String value = "x".repeat(length - 1) + "y";
                assertThat(affected(client.query("UPDATE items SET note = '" + value + "' WHERE id = 2")))
                        .isOne();

                for (String where : List.of("id = 2", "note IS NOT NULL ORDER BY id")) {
                    String found = rows(client.query("SELECT note FROM items WHERE " + where))
                            .get(0)
                            .get(0);
                    assertThat(found.equals(value)).as(where).isTrue();
                }
            }
        }
    }

    @Test
    void metadataAndErrorsNameLogicalTables() throws IOException {
        try (WireClient client = connect(0)) {
            Reply.Column column = ((Reply.Rows) client.query("SELECT i.id FROM items i WHERE id = 3"))
                    .columns()
                    .get(0);
            assertThat(List.of(column.schema(), column.table(), column.originalTable()))
                    .containsExactly("shop", "i", "items");

            Reply.Failure failure = (Reply.Failure) client.query("UPDATE items SET amount = 'x' WHERE id = 3");
            assertThat(failure.code()).isEqualTo(1366);
            assertThat(failure.message()).doesNotContain("shop_");
        }
    }

    @Test
    void fieldListGivesTheColumns() throws IOException {
        try (WireClient client = connect(0)) {
            client.send(Payload.command(0x04).nulTerminated("items"));
            List<String> packets = new ArrayList<>();
            for (ByteBuffer packet = client.readPacket(); !WireClient.isEof(packet); packet = client.readPacket()) {
                packets.add(StandardCharsets.ISO_8859_1.decode(packet).toString());
            }
            assertThat(packets).hasSize(3).noneMatch(packet -> packet.contains("shop_"));
            assertThat(packets.get(1)).contains("amount");
        }
    }

    @Test
    void smallCommands() throws IOException {
        try (WireClient client = connect(0)) {
            client.send(Payload.command(0x09));
            assertThat(StandardCharsets.US_ASCII.decode(client.readPacket()).toString())
                    .startsWith("Uptime: ");
            client.send(Payload.command(0x02).text("shop_0"));
            assertThat(code(client.readReply())).isEqualTo(1049);
            client.send(Payload.command(0x7F));
            assertThat(code(client.readReply())).isEqualTo(1047);
            client.send(Payload.command(WireClient.COM_STMT_EXECUTE).integer(2, 1));
            assertThat(code(client.readReply())).isEqualTo(1835);
            client.send(Payload.command(0x1A).integer(4, 99));
            assertThat(code(client.readReply())).isEqualTo(1243);
            assertThat(code(client.query(" "))).isEqualTo(1065);
            assertThat(code(client.query("SELECT ?"))).isEqualTo(1064);
            assertThat(client.query("/* only this */")).isInstanceOf(Reply.Ok.class);
        }
    }

    @Test
    void aResetForgetsEverythingButTheDatabase() throws IOException {
        try (WireClient client = connect(0)) {
            client.query("SET @a = 1, time_zone = '+03:00', autocommit = 0");
            client.query("DELETE FROM items");
            WireClient.Prepared prepared = client.prepare("SELECT 1");

            client.send(Payload.command(0x1F));

            assertThat(flags(client.readReply())).isEqualTo(0x2);
            assertThat(rows(client.query("SELECT @a IS NULL, @@time_zone = @@global.time_zone, DATABASE()")))
                    .containsExactly(List.of("1", "1", "shop"));
            assertThat(rows(client.query("SELECT COUNT(*) FROM items"))).containsExactly(List.of("8"));
            assertThat(code(client.execute(prepared, List.of()))).isEqualTo(1243);
        }
    }

    private static WireClient connect(int capabilities) throws IOException {
        return new WireClient(proxy.port(), TestCluster.APP, "shop", capabilities);
    }

    private static String info(WireClient client, String sql) throws IOException {
        client.send(Payload.command(WireClient.COM_QUERY).text(sql));
        return StandardCharsets.ISO_8859_1.decode(client.readPacket()).toString();
    }

    private static int flags(Reply reply) {
        return SESSION_FLAGS
                & (reply instanceof Reply.Ok ok
                        ? ok.status()
                        : as(Reply.Rows.class, reply).status());
    }

    private static long affected(Reply reply) {
        return as(Reply.Ok.class, reply).affectedRows();
    }

    private static List<List<String>> rows(Reply reply) {
        return as(Reply.Rows.class, reply).rows();
    }

    private static int code(Reply reply) {
        return as(Reply.Failure.class, reply).code();
    }

    private static <T extends Reply> T as(Class<T> kind, Reply reply) {
        assertThat(reply).isInstanceOf(kind);
        return kind.cast(reply);
    }
}
