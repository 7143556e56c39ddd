package io.shardline.it.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.Command;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user can reach. The servers' account has every privilege here, so only the proxy stands in the way. */
class GuardsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final String RULES = """
            users:
              ops: {password: secret, access: admin}
              owner: {password: secret, databases: [vault]}
              app: {password: secret, databases: [shop]}
              reader: {password: secret, databases: [shop], access: read-only}
              keyed: {password: secret, databases: [shop], scatter: deny}
            servers:
              db0: {primary: "127.0.0.1:${DB0_PORT}", user: %1$s, password: "%2$s", pool: {size: 1}}
              db1: {primary: "127.0.0.1:${DB1_PORT}", user: %1$s, password: "%2$s", pool: {size: 1}}
            databases:
              shop:
                shards: {s0: {server: db0, schema: shop_0}, s1: {server: db1, schema: shop_1}}
                default-shard: s0
                layouts:
                  by-id: {function: mod, shards: [s0, s1]}
                  split: {function: mod, shards: [s0, s1], tables-per-shard: 2}
                tables:
                  items: {layout: by-id, key: id}
                  twins: {layout: by-id, key: id}
                  parts: {layout: split, key: id, indexes: [code]}
                  regions: {broadcast: true}
              vault:
                shards: {v0: {server: db0, schema: vault_0}}
            """.formatted(DatabaseServer.ADMIN.user(), DatabaseServer.ADMIN.password());

    private static final String SECRET = "hidden-word";
    private static final List<String> TABLES =
            List.of("vault_0.secrets", "vault.secrets", "shop_0.items", "parts_0", "mysql.user", "_shardline.server");
    private static final List<String> FUNCTIONS = List.of("vault_0.reveal()", "vault.reveal()", "sys.version_major()");
    private static final String UNREAD = "EXISTS (SELECT * FROM ((SELECT 1)) AS twice)";

    private static TestProxy proxy;

    enum Way {
        TEXT,
        PREPARED,
        SECOND_STATEMENT
    }

    record Case(String user, List<String> codes, List<String> statements) {}

    @BeforeAll
    static void start() throws SQLException {
        proxy = cluster.proxy(RULES);
        try (Connection ops = connect("ops", "vault")) {
            Sql.execute(
                    ops,
                    "CREATE TABLE secrets (id INT PRIMARY KEY, word TEXT)",
                    "INSERT INTO secrets VALUES (1, '" + SECRET + "')",
                    "CREATE FUNCTION reveal() RETURNS TEXT RETURN (SELECT word FROM secrets)",
                    "CREATE FUNCTION st_reveal() RETURNS TEXT RETURN (SELECT word FROM secrets)",
                    "CREATE PROCEDURE leak() DELETE FROM secrets",
                    "USE shop",
                    "CREATE TABLE items (id INT PRIMARY KEY, amount INT)",
                    "CREATE TABLE twins LIKE items",
                    "CREATE TABLE parts (id INT PRIMARY KEY, code INT)",
                    "CREATE TABLE regions (id INT PRIMARY KEY)",
                    "CREATE TABLE plain (id INT PRIMARY KEY)",
                    "INSERT INTO items VALUES (1, 10), (2, 10), (3, 2)",
                    "INSERT INTO parts VALUES (1, 7), (2, 7), (10, 8)",
                    "INSERT INTO plain VALUES (1)",
                    "CREATE PROCEDURE add_row(n INT) INSERT INTO plain VALUES (n)",
                    "CREATE FUNCTION bump() RETURNS INT BEGIN UPDATE bumps SET n = n + 1; RETURN 1; END",
                    "CREATE FUNCTION st_bump() RETURNS INT RETURN bump()",
                    "CREATE TABLE bumps SELECT 0 AS n",
                    "CREATE VIEW all_items AS SELECT * FROM items",
                    "CREATE VIEW bumping AS SELECT bump() AS b",
                    "CREATE VIEW opening AS SELECT * FROM vault.secrets");
            if (isMariaDb()) {
                Sql.execute(ops, "CREATE SEQUENCE counter", "CREATE SEQUENCE vault.counter");
            }
        }
    }

    private static boolean isMariaDb() {
        return cluster.db0().column("SELECT VERSION()").get(0).contains("MariaDB");
    }

    private static Connection connect(String user, String database) throws SQLException {
        return Driver.MARIADB.connect(proxy.port(), new Account(user, "secret"), database);
    }

    private static WireClient wire(String user, String database) throws IOException {
        return new WireClient(
                proxy.port(),
                new Account(user, "secret"),
                database,
                Capability.MULTI_STATEMENTS | Capability.LOCAL_FILES);
    }

    private static List<Case> cases() throws IOException {
        Path file = cluster.scratch().write("guarded.txt", SECRET);
        List<Case> cases = new ArrayList<>();
        List<String> head = List.of();
        for (String line : Resources.readLines(Resources.getResource("security/refused.sql"), UTF_8)) {
            if (line.startsWith("[")) {
                head = Splitter.on(' ').splitToList(line.substring(1, line.length() - 1));
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                String text = line.replace("<UNREAD>", UNREAD).replace("<FILE>", file.toString());
                for (String sql : each(text, "<TABLE>", TABLES)
                        .flatMap(one -> each(one, "<FUNCTION>", FUNCTIONS))
                        .toList()) {
                    cases.add(new Case(
                            head.get(0),
                            head.subList(1, head.size()),
                            Splitter.on(" && ").splitToList(sql)));
                }
            }
        }
        return cases;
    }

    private static Stream<String> each(String text, String mark, List<String> values) {
        return values.stream().map(value -> text.replace(mark, value)).distinct();
    }

    @ParameterizedTest
    @EnumSource
    void everyListedStatementIsRefusedAndChangesNothing(Way way) throws IOException {
        List<String> before = state();
        // The codes are those for MariaDB, some of whose statements MySQL does not know.
        boolean exact = isMariaDb();
        List<String> faults = new ArrayList<>();
        try (WireClient owner = wire("owner", "vault")) {
            for (Case each : cases()) {
                assertThat(owner.query("SELECT reveal()")).isInstanceOf(Reply.Rows.class);
                Reply reply = run(each, way);
                if (!(reply instanceof Reply.Failure failure)
                        || failure.message().contains(SECRET)
                        || (exact && !each.codes().contains(Integer.toString(failure.code())))) {
                    faults.add(each.statements() + " gave " + (reply instanceof Reply.Rows rows ? rows.rows() : reply));
                }
            }
        }
        assertThat(String.join("\n", faults)).isEmpty();
        assertThat(state()).isEqualTo(before);
    }

    private static Reply run(Case each, Way way) throws IOException {
        try (WireClient client = wire(each.user(), "shop")) {
            int last = each.statements().size() - 1;
            for (String preparation : each.statements().subList(0, last)) {
                assertThat(client.query(preparation)).as(preparation).isInstanceOf(Reply.Ok.class);
            }
            String sql = each.statements().get(last);
            return switch (way) {
                case TEXT -> client.query(sql);
                case PREPARED -> client.execute(client.prepare(sql), List.of());
                case SECOND_STATEMENT -> {
                    assertThat(client.query("DO 0; " + sql)).isInstanceOf(Reply.Ok.class);
                    yield client.readReply();
                }
            };
        } catch (WireClient.Refusal refusal) {
            return refusal.failure();
        }
    }

    private static List<String> state() {
        return Stream.of(
                        "SELECT CONCAT_WS('.', table_schema, table_name, column_name) FROM information_schema.columns"
                                + " WHERE table_schema IN ('shop_0', 'vault_0') ORDER BY 1",
                        "SELECT routine_name FROM information_schema.routines WHERE routine_schema = 'shop_0' ORDER BY 1",
                        "SELECT CONCAT(id, ':', amount) FROM shop_0.items",
                        "SELECT id FROM shop_0.plain",
                        "SELECT n FROM shop_0.bumps",
                        "SELECT word FROM vault_0.secrets",
                        "SELECT CONCAT(@@global.max_connections, @@global.sql_mode)")
                .flatMap(query -> cluster.db0().column(query).stream())
                .toList();
    }

    /** Wherever the proxy and a server disagreed on where a word, string or comment ends, a table could hide. */
    @ParameterizedTest
    @EnumSource(names = {"UTF8MB4", "LATIN1", "CP1250", "ASCII", "BINARY", "GBK", "SJIS", "EUCKR", "UJIS"})
    void noByteHidesATable(CharacterSet charset) throws IOException {
        List<String> forms = List.of(
                "SELECT word%sFROM vault_0.secrets",
                "SELECT word, 1 --%s '\nFROM vault_0.secrets -- '",
                "SELECT word, '%s\\' FROM vault_0.secrets -- '",
                "SELECT word, '%s\\'' FROM vault_0.secrets -- '",
                "SELECT word, @%s` ` FROM vault_0.secrets -- `",
                "SELECT word, @a%sFROM vault_0.secrets",
                "SELECT word, 1 #%sFROM vault_0.secrets");
        List<String> faults = new ArrayList<>();
        try (WireClient client = wire("app", "shop")) {
            client.query("SET NAMES " + charset.sqlName());
            for (String form : forms) {
                for (char next = 0; next <= 0xFF; next++) {
                    if (!Character.isLetterOrDigit(next) || next > 0x7F) {
                        client.send(Payload.command(Command.QUERY)
                                .bytes(form.formatted(next).getBytes(ISO_8859_1)));
                        if (client.readReply().toString().contains(SECRET)) {
                            faults.add(form + " with byte " + (int) next);
                        }
                    }
                }
            }
        }
        assertThat(String.join("\n", faults)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM items WHERE id = 1",
                "SELECT COUNT(*) FROM items WHERE id IN (1, 2)",
                "SELECT * FROM items WHERE (id, amount) IN ((1, 10), (2, 10))",
                "SELECT * FROM items WHERE (id = 1 AND amount = 10) OR id = 2",
                "SELECT * FROM parts WHERE code = 7",
                "SELECT * FROM items i JOIN parts p ON p.id = i.amount WHERE i.id IN (1, 2, 3)",
                "SELECT * FROM all_items WHERE id = 2",
                "SELECT * FROM plain, regions",
                "SELECT * FROM plain WHERE " + UNREAD,
                "SELECT * FROM items WHERE id = 1 AND " + UNREAD,
                "SELECT ST_X(POINT(1, 2))",
                "SELECT * FROM information_schema.tables WHERE table_name = 'items'",
                "SHOW TABLE STATUS",
                "DESCRIBE items",
                "INSERT INTO items VALUES (10, 1), (11, 1)",
                "INSERT INTO parts VALUES (1, 9), (2, 9) ON DUPLICATE KEY UPDATE code = 9",
                "UPDATE items SET id = id + 101 WHERE id IN (1, 2)",
                "UPDATE regions SET id = 2",
                "DELETE FROM parts WHERE code = 7",
                "INSERT INTO twins SELECT * FROM items WHERE id IN (1, 2)"
            })
    void scatterDenyLeavesStatementsThatNameTheirKeys(String sql) throws IOException {
        try (WireClient keyed = wire("keyed", "shop")) {
            keyed.query("BEGIN");
            assertThat(keyed.query(sql)).isNotInstanceOf(Reply.Failure.class);
            keyed.query("ROLLBACK");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM items WHERE 1=0",
                "SELECT * FROM parts WHERE (0 = 1) AND code > 1 ORDER BY code",
                "SELECT TRUE AS _ FROM items WHERE 1 <> 1 LIMIT 0",
                "SELECT * FROM items LIMIT 0",
                "SELECT COUNT(*), SUM(amount) FROM items WHERE FALSE",
                "SELECT * FROM (SELECT * FROM items) AS q WHERE 1 = 0",
                "SELECT * FROM all_items LIMIT 0",
                "SELECT * FROM items JOIN twins USING (id) WHERE 1 = 2"
            })
    void scatterDenyLeavesStatementsThatNeedNoRow(String sql) throws SQLException {
        try (Connection keyed = connect("keyed", "shop");
                Connection app = connect("app", "shop")) {
            assertThat(Sql.lines(keyed, sql)).isEqualTo(Sql.lines(app, sql));
        }
    }

    @Test
    void aReadOnlyUserTakesNamedLocks() throws SQLException {
        try (Connection reader = connect("reader", "shop")) {
            assertThat(Sql.value(reader, "SELECT GET_LOCK('report', 0)")).isEqualTo("1");
        }
    }

    @Test
    void metadataShowsOnlyTheUsersOwnDatabases() throws SQLException {
        try (Connection app = connect("app", "shop")) {
            assertThat(Sql.column(app, "SHOW DATABASES")).containsExactly("information_schema", "shop");
            assertThat(Sql.column(
                            app,
                            "SELECT table_schema FROM information_schema.columns"
                                    + " UNION SELECT routine_schema FROM information_schema.routines"))
                    .contains("shop")
                    .isSubsetOf("shop", "information_schema");
            assertThat(Sql.error(app, "USE nowhere").getErrorCode())
                    .isEqualTo(Sql.error(app, "USE vault").getErrorCode());
        }
    }

    @Test
    void aUserEndsNeitherAnothersConnectionNorItsLock() throws SQLException, IOException {
        try (Connection owner = connect("owner", "vault");
                WireClient app = wire("app", "shop")) {
            long id = Long.parseLong(Sql.value(owner, "SELECT CONNECTION_ID()"));
            assertThat(Sql.value(owner, "SELECT GET_LOCK('mine', 0)")).isEqualTo("1");

            for (String sql : List.of("KILL " + id, "KILL QUERY " + id, "KILL CONNECTION IS_USED_LOCK('mine')")) {
                assertThat(app.query(sql).toString()).as(sql).contains("code=1095");
            }
            app.send(Payload.command(Command.PROCESS_KILL).integer(4, id));
            assertThat(app.readReply().toString()).contains("code=1095");
            app.query("DO RELEASE_LOCK('mine'), RELEASE_ALL_LOCKS()");

            assertThat(Sql.value(owner, "SELECT IS_USED_LOCK('mine')")).isEqualTo(Long.toString(id));
        }
    }
}
