package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Wait;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads by unique key share connections, and no client can tell. */
class LanesIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void concurrentClientsEachGetTheirOwnRowsSettingsWarningsAndWrites() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 4, wait-timeout: 30s}"));
        List<Future<Integer>> clients = new ArrayList<>();
        for (int client = 0; client < 8; client++) {
            int id = client;
            clients.add(Items.inBackground(() -> {
                try (Connection connection = proxy.connect()) {
                    Sql.execute(connection, "SET @group = " + id % 2);
                    for (int round = 0; round < 40; round++) {
                        Sql.update(connection, "UPDATE items SET amount = " + round + " WHERE id = " + id);
                        assertThat(Sql.lines(connection, "SELECT id, amount, @group FROM items WHERE id = " + id))
                                .containsExactly(id + "|" + round + "|" + id % 2);
                        assertThat(Sql.rows(connection, "SHOW WARNINGS")).isEmpty();
                        Sql.execute(connection, "SELECT amount + 'x" + id + "' FROM items WHERE id = " + id);
                        assertThat(Sql.lines(connection, "SHOW WARNINGS"))
                                .singleElement()
                                .asString()
                                .endsWith("'x" + id + "'");
                    }
                }
                return id;
            }));
        }
        for (Future<Integer> client : clients) {
            client.get();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            true  | SELECT n, u, d, day, at, span, stamp, bits, choice, bytes FROM kinds WHERE id = 1 AND code = 'Ab c'
            true  | SELECT n, u, d, day, at, span, stamp, bits, choice, bytes FROM kinds WHERE 'z' = code AND id = 02
            true  | SELECT code FROM kinds WHERE id = 999999999999999999 AND code = 'z' LIMIT 1
            false | SELECT ratio FROM kinds WHERE id = 1 AND code = 'ab c'
            false | SELECT padded FROM kinds WHERE id = 1 AND code = 'ab c'
            false | SELECT n / 3 FROM kinds WHERE id = 1 AND code = 'ab c'
            false | SELECT n FROM kinds WHERE id = 18446744073709551617 AND code = 'ab c'
            false | SELECT n FROM kinds WHERE id = 3 AND code = 'it''s'
            """)
    void aFrequentReadIsPreparedOnlyWhereItsAnswerStaysTheSame(boolean prepared, String sql) throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        proxy.execute("SET sql_mode = ''", """
                CREATE TABLE kinds (id INT, code VARCHAR(9), n TINYINT, u BIGINT UNSIGNED, d DECIMAL(9, 3), day DATE,
                  at DATETIME(6), span TIME(2), stamp TIMESTAMP(3) NULL, bits BIT(9), choice ENUM('a', 'b'), bytes BLOB,
                  ratio DOUBLE, padded INT(5) ZEROFILL, PRIMARY KEY (id, code))""", """
                INSERT INTO kinds VALUES
                  (1, 'ab c', -128, ~0, -1.5, '0001-00-00', '9999-12-31 23:59:59.000001', '-838:59:58.01',
                    '2026-01-01 00:00:00', 65, 'b', 'x', 1e20, 7),
                  (2, 'z', NULL, 0, 0, '0000-00-00', '0000-00-00', '-00:00:00.5', NULL, NULL, '', '', 0, 0),
                  (3, 'it''s', 3, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0)""");
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "BEGIN");
            List<String> expected = Sql.lines(connection, sql);
            Sql.execute(connection, "COMMIT");
            long before = executions();
            if (prepared) {
                Wait.until("it runs as a prepared statement", () -> repeat(connection, sql, expected) > before);
            } else {
                assertThat(repeat(connection, sql, expected)).isEqualTo(before);
            }
        }
        // The driver cannot show a binary date that has no month.
        proxy.execute("UPDATE kinds SET day = '0001-01-01' WHERE id = 1");
        try (Connection connection = proxy.connect("useServerPrepStmts=true");
                PreparedStatement statement = connection.prepareStatement(sql)) {
            Sql.execute(connection, "BEGIN");
            List<List<String>> expected = Sql.rows(statement.executeQuery());
            Sql.execute(connection, "COMMIT");
            for (int i = 0; i < 200; i++) {
                assertThat(Sql.rows(statement.executeQuery())).isEqualTo(expected);
            }
        }
    }

    @Test
    void aPreparedReadFollowsItsTableAndItsSession() throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        String sql = "SELECT * FROM notes WHERE id = 1";
        try (Connection connection = proxy.connect()) {
            Sql.execute(
                    connection,
                    "SET time_zone = '+00:00'",
                    "CREATE TABLE notes (id INT PRIMARY KEY, at TIMESTAMP NULL, n INT)",
                    "INSERT INTO notes VALUES (1, '2026-01-01 00:00:00', 7)");
            long before = executions();
            Wait.until(
                    "it runs as a prepared statement",
                    () -> repeat(connection, sql, List.of("1|2026-01-01 00:00:00|7")) > before);

            cluster.db0().execute("ALTER TABLE shop_0.notes MODIFY n INT(3) ZEROFILL, ADD ratio FLOAT DEFAULT 0.1");
            assertThat(Sql.lines(connection, sql)).containsExactly("1|2026-01-01 00:00:00|007|0.1");
            Sql.execute(connection, "SET time_zone = '+01:00'");
            assertThat(Sql.lines(connection, sql)).containsExactly("1|2026-01-01 01:00:00|007|0.1");
        }
    }

    @Test
    void aFrequentReadKeepsTheWarningsAndErrorsOfItsText() throws SQLException, IOException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        try (WireClient client = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            for (int i = 0; i < 200; i++) {
                client.query("SELECT id AS ` spaced` FROM items WHERE id = 0");
                assertThat(client.query("SHOW WARNINGS").toString()).contains("1466");
                assertThat(client.query("SELECT id FROM items WHERE id = 0 AND id > ?")
                                .toString())
                        .contains("code=1064");
            }
        }
    }

    @Test
    void aReadThatNeverRecursIsNotPrepared() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        try (Connection connection = proxy.connect()) {
            long before = status("Com_stmt_prepare");
            for (int i = 1; i <= 200; i++) {
                assertThat(Sql.column(connection, "SELECT id FROM items WHERE id = 0 AND id < " + i))
                        .containsExactly("0");
            }
            assertThat(status("Com_stmt_prepare")).isEqualTo(before);
        }
    }

    @Test
    void lanesLeaveHalfOfAServersPreparedStatementsToOthers() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        String limit = cluster.db0().column("SELECT @@max_prepared_stmt_count").get(0);
        cluster.db0().execute("SET GLOBAL max_prepared_stmt_count = 20");
        try (Connection connection = proxy.connect()) {
            for (int i = 0; i < 1000; i++) {
                assertThat(Sql.column(connection, "SELECT id AS a" + i % 50 + " FROM items WHERE id = 0"))
                        .containsExactly("0");
            }
            assertThat(status("Prepared_stmt_count")).isLessThanOrEqualTo(10);
        } finally {
            cluster.db0().execute("SET GLOBAL max_prepared_stmt_count = " + limit);
        }
    }

    /** Returns the server's count of executions afterwards. */
    private long repeat(Connection connection, String sql, List<String> expected) throws SQLException {
        for (int i = 0; i < 200; i++) {
            assertThat(Sql.lines(connection, sql)).isEqualTo(expected);
        }
        return executions();
    }

    private long executions() throws SQLException {
        return status("Com_stmt_execute");
    }

    private long status(String name) throws SQLException {
        try (Connection connection = cluster.db0().connect()) {
            return Long.parseLong(Sql.rows(connection, "SHOW GLOBAL STATUS LIKE '" + name + "'")
                    .get(0)
                    .get(1));
        }
    }

    @Test
    void aKeyThatMatchesSeveralRowsGivesThemAll() throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        try (Connection connection = proxy.connect()) {
            Sql.execute(
                    connection,
                    "CREATE TABLE codes (code VARCHAR(9) PRIMARY KEY)",
                    "INSERT INTO codes VALUES ('7'), ('07'), ('007')");

            assertThat(Sql.column(connection, "SELECT code FROM codes WHERE code = 7"))
                    .containsExactlyInAnyOrder("7", "07", "007");
            assertThat(Sql.error(connection, "SELECT ~0 + amount FROM codes WHERE code = '7'")
                            .getErrorCode())
                    .isEqualTo(1054);
        }
    }

    @Test
    void aLockedTableHoldsUpOnlyItsOwnReadersAndAKillHitsOnlyItsVictim() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        List<Connection> connections = new ArrayList<>();
        try (Connection locker = cluster.db0().connect()) {
            // Clients alternate between the two event loops, so the even ones can meet on a lane.
            for (int i = 0; i < 5; i++) {
                connections.add(proxy.connect());
                assertThat(amount(connections.get(i), 0)).isEqualTo("10");
            }
            Connection victim = connections.get(0);
            String victimId = Sql.value(victim, "SELECT CONNECTION_ID()");
            Sql.execute(locker, "LOCK TABLES shop_0.items WRITE");
            Future<SQLException> killed =
                    Items.inBackground(() -> Sql.error(victim, "SELECT amount FROM items WHERE id = 0"));
            Future<String> patient = Items.inBackground(() -> amount(connections.get(2), 4));

            Wait.until("both wait", () -> {
                assertThat(amount(connections.get(4), 1)).isEqualTo("10");
                return !Items.running(cluster.db0(), "id = 0").isEmpty()
                        && !Items.running(cluster.db0(), "id = 4").isEmpty();
            });
            Sql.execute(connections.get(4), "KILL QUERY " + victimId);

            assertThat(killed.get().getErrorCode()).isEqualTo(1317);
            assertThat(patient.isDone()).isFalse();
            Sql.execute(locker, "UNLOCK TABLES");
            assertThat(patient.get()).isEqualTo("10");
        } finally {
            for (Connection connection : connections) {
                connection.close();
            }
        }
    }

    @Test
    void aClientThatDoesNotReadItsRowsStallsNobody() throws IOException, SQLException {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1}"));
        proxy.execute("UPDATE items SET note = REPEAT('x', 1000000) WHERE id = 0");
        try (WireClient deaf = new WireClient(proxy.port(), TestCluster.APP, "shop");
                Connection other = proxy.connect()) {
            for (int i = 0; i < 100; i++) {
                deaf.send(Payload.command(WireClient.COM_QUERY).text("SELECT note FROM items WHERE id = 0"));
            }
            for (int i = 0; i < 100; i++) {
                assertThat(amount(other, 4)).isEqualTo("10");
            }
        }
    }

    private static String amount(Connection connection, int id) throws SQLException {
        return Sql.value(connection, "SELECT amount FROM items WHERE id = " + id);
    }
}
