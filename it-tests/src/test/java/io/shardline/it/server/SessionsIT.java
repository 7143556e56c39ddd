package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Wait;
import io.shardline.routing.lex.SettableVariables;
import java.io.EOFException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With a pool of one, every client shares the same two backend connections. */
class SessionsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SET time_zone = '+05:30'                               | @@time_zone                | +05:30
            SET SESSION sql_mode = CONCAT('ANSI', '_QUOTES')       | @@sql_mode                 | ANSI_QUOTES
            SET sql_mode = ''                                      | @@sql_mode                 | ~~
            SET NAMES latin1 COLLATE latin1_bin                    | COLLATION('a')             | latin1_bin
            SET @@local.group_concat_max_len := 5 + 5              | @@group_concat_max_len     | 10
            SET foreign_key_checks = OFF                           | @@foreign_key_checks + 0   | 0
            SET timestamp = 86400                                  | UNIX_TIMESTAMP()           | 86400
            SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE   | @@transaction_isolation    | SERIALIZABLE
            SET SESSION tx_read_only = 1                           | @@transaction_read_only + 0 | 1
            SET wait_timeout = 77                                  | @@wait_timeout             | 77
            SET @v = 'it''s'                                       | @V                         | it's
            SET @v = 1.50                                          | @v                         | 1.50
            SET @v = 1e0 / 3                                       | @v * 3                     | 1
            SET @v = 18446744073709551615                          | @v                         | 18446744073709551615
            SET @v = x'00ff'                                       | HEX(@v)                    | 00FF
            SET @v = _latin1 'a' COLLATE latin1_danish_ci          | COLLATION(@v)              | latin1_danish_ci
            SET @v = (SELECT amount FROM items WHERE id = 3)       | @v                         | 10
            SELECT @v := amount + 1 FROM items WHERE id = 2        | @v                         | 11
            """)
    void aSettingFollowsItsClientToEveryServerAndNoOtherClient(String set, String probe, String expected)
            throws SQLException {
        String query = "SELECT " + probe + " FROM items WHERE id IN (0, 2)";
        try (Connection setter = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(setter, set);

            for (int round = 0; round < 2; round++) {
                assertThat(Sql.column(setter, query)).containsExactly(expected, expected);
                assertThat(Sql.column(other, query)).hasSize(2).doesNotContain(expected);
            }
        }
    }

    @Test
    void everySettableVariableIsPutBackForTheNextClient() throws SQLException {
        try (Connection setter = proxy.connect();
                Connection other = proxy.connect()) {
            List<String> names = Sql.column(other, "SHOW SESSION VARIABLES").stream()
                    .filter(SettableVariables::followsTheClient)
                    .filter(name -> !name.equals("timestamp") && needsNoPrivilege(name))
                    .toList();
            assertThat(names).hasSizeGreaterThan(30);
            String all = names.stream().map(name -> "@@" + name).collect(Collectors.joining(", ", "SELECT ", ""));
            List<List<String>> before = Sql.rows(other, all);

            for (String value : List.of("DEFAULT", "@@global.%s")) {
                Sql.execute(
                        setter,
                        names.stream()
                                .map(name -> name + " = " + value.replace("%s", name))
                                .collect(Collectors.joining(", ", "SET ", "")));

                assertThat(Sql.rows(other, all)).isEqualTo(before);
            }
        }
    }

    private static boolean needsNoPrivilege(String variable) {
        try {
            proxy.execute("SET " + variable + " = DEFAULT", "DO 0", "SET " + variable + " = @@global." + variable);
            return true;
        } catch (SQLException e) {
            assertThat(e.getErrorCode()).isEqualTo(1227);
            return false;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"id = @id", "id IN (@id, @text)", "id = LAST_INSERT_ID()"})
    void aSessionsValueNarrowsTheShards(String condition) throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "SET @id = LAST_INSERT_ID(6), @text = '6'");

            assertThat(Sql.rows(client, "EXPLAIN ROUTE SELECT amount FROM items WHERE " + condition))
                    .extracting(row -> row.get(1))
                    .containsExactly("s2");
        }
    }

    @Test
    void aFailedSetChangesNothing() throws SQLException {
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.error(
                                    connection,
                                    "SET @a = 1, autocommit = 0, lc_time_names = 'de_DE', time_zone = 'nowhere'")
                            .getErrorCode())
                    .isEqualTo(1298);
            assertThat(Sql.error(connection, "SET NAMES cp850").getErrorCode()).isEqualTo(9001);
            assertThat(Sql.error(connection, "SET insert_id = 5").getErrorCode())
                    .isEqualTo(9001);
            assertThat(Sql.error(connection, "SET GLOBAL time_zone = '+01:00'").getErrorCode())
                    .isEqualTo(1227);

            assertThat(Sql.lines(connection, "SELECT @a, @@autocommit, @@lc_time_names, @@character_set_client"))
                    .containsExactly("null|1|en_US|utf8mb4");
        }
    }

    @Test
    void aVariableAssignedByAFailedStatementDoesNotLeak() throws SQLException {
        try (Connection failing = proxy.connect();
                Connection other = proxy.connect()) {
            assertThat(Sql.error(failing, "SELECT @secret := 7, (SELECT 1 UNION SELECT amount) FROM items WHERE id = 0")
                            .getErrorCode())
                    .isEqualTo(1242);

            assertThat(Sql.value(other, "SELECT @secret FROM items WHERE id = 0"))
                    .isNull();
        }
    }

    @Test
    void settingsGoBackToTheirDefaults() throws SQLException {
        try (Connection connection = proxy.connect()) {
            Sql.execute(
                    connection,
                    "SET @old = @@autocommit, autocommit = 0, timestamp = 5, sql_select_limit = 0",
                    "SET autocommit = @old, timestamp = 7, timestamp = 0, sql_select_limit = DEFAULT");

            assertThat(Sql.lines(connection, "SELECT @@autocommit, UNIX_TIMESTAMP() > 7"))
                    .containsExactly("1|1");
        }
    }

    @Test
    void warningsAndCountsAreEachClientsOwn() throws SQLException {
        try (Connection warned = proxy.connect();
                Connection other = proxy.connect()) {
            Sql.execute(warned, "SELECT CAST(CONCAT('x', id) AS SIGNED) FROM items WHERE id < 4");
            Sql.execute(other, "UPDATE items SET amount = amount WHERE id < 3");

            assertThat(Sql.value(other, "SELECT ROW_COUNT()")).isEqualTo("3");
            assertThat(Sql.rows(other, "SHOW WARNINGS")).isEmpty();
            assertThat(Sql.value(warned, "SELECT FOUND_ROWS()")).isEqualTo("4");
            assertThat(Sql.lines(warned, "SHOW WARNINGS"))
                    .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 4)
                            .mapToObj(id -> "Warning|1292|Truncated incorrect INTEGER value: 'x" + id + "'")
                            .toList());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"REPEATABLE READ", "READ COMMITTED"})
    void aReadSeesAllShardsOfAServerAtOneMoment(String level) throws Exception {
        try (Connection reader = proxy.connect();
                Connection direct = cluster.db0().connect()) {
            Sql.execute(reader, "SET SESSION TRANSACTION ISOLATION LEVEL " + level);
            Sql.execute(direct, "LOCK TABLES shop_1.items WRITE");
            Future<String> total = Items.inBackground(() -> Sql.value(reader, "SELECT SUM(amount) FROM items"));
            Wait.until(
                    "it has read the first shard",
                    () -> !Items.running(cluster.db0(), "shop_1").isEmpty());
            Sql.execute(direct, "UPDATE shop_1.items SET amount = 11 WHERE id = 1", "UNLOCK TABLES");

            assertThat(total.get()).isEqualTo("80");
            Sql.execute(reader, "UPDATE items SET amount = 10 WHERE id = 1");
        }
    }

    @Test
    void foundRowsCountsSkippedRows() throws SQLException {
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "SELECT id FROM items ORDER BY id LIMIT 2 OFFSET 5");
            assertThat(Sql.value(connection, "SELECT FOUND_ROWS()")).isEqualTo("7");
            Sql.execute(connection, "SELECT id FROM items WHERE id = 1 AND (SELECT 1 LIMIT 0, 1)");
            assertThat(Sql.value(connection, "SELECT FOUND_ROWS()")).isEqualTo("1");
            Sql.execute(connection, "SELECT id FROM items LIMIT 50, 2");
            assertThat(Sql.value(connection, "SELECT FOUND_ROWS()")).isEqualTo("8");
        }
    }

    @Test
    void aSetKeepsItsWarnings() throws SQLException {
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "SET group_concat_max_len = 1");

            assertThat(Sql.lines(connection, "SHOW WARNINGS"))
                    .singleElement()
                    .asString()
                    .startsWith("Warning|1292|");
        }
    }

    @Test
    void anIdleClientIsClosedAfterItsWaitTimeoutAndItsTransactionRolledBack() throws IOException, SQLException {
        try (WireClient idle = new WireClient(proxy.port(), TestCluster.APP, "shop");
                Connection other = proxy.connect()) {
            idle.query("SET wait_timeout = 1, autocommit = 0");
            idle.query("DELETE FROM items");

            assertThatThrownBy(idle::readPacket).isInstanceOf(EOFException.class);
            assertThat(Sql.value(other, "SELECT COUNT(*) FROM items")).isEqualTo("8");
        }
    }
}
