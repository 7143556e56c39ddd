package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ids as clients see them. Each test has tables of its own. */
class GeneratedIdsIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              by-mod: {function: mod, shards: [s0, s1, s2, s3]}
              by-hash: {function: hash, shards: [s0, s1, s2, s3]}
            tables:
              keys_a: {layout: by-mod, key: id}
              keys_b: {layout: by-mod, key: id}
              keys_c: {layout: by-mod, key: id, ids: snowflake}
              keys_d: {layout: by-mod, key: id, ids: snowflake}
              counted: {layout: by-mod, key: n}
              restored: {layout: by-mod, key: n}
              loaded: {layout: by-mod, key: n}
              failed: {layout: by-mod, key: id}
              tiny: {layout: by-mod, key: n}
              copied: {broadcast: true}
              texts: {layout: by-hash, key: id, ids: uuid}
              binaries: {layout: by-hash, key: id, ids: uuid}
              flakes: {layout: by-mod, key: id, ids: snowflake}
            """);

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;
    private static Connection connection;

    @BeforeAll
    static void start() throws SQLException {
        proxy = cluster.proxy(RULES);
        connection = proxy.connect();
    }

    @AfterAll
    static void disconnect() throws SQLException {
        connection.close();
    }

    private static String create(String table, String type) {
        return "CREATE TABLE " + table + " (id " + type + " AUTO_INCREMENT PRIMARY KEY, n INT NOT NULL)";
    }

    private static String rows(String table, int count) {
        return "INSERT INTO " + table + " (n) VALUES " + String.join(",", Collections.nCopies(count, "(1)"));
    }

    private static long insert(Connection on, String table) throws SQLException {
        Sql.execute(on, rows(table, 1));
        return Long.parseLong(Sql.value(on, "SELECT LAST_INSERT_ID()"));
    }

    @ParameterizedTest
    @CsvSource({
        "keys_a, CONNECTOR_J, useServerPrepStmts=true",
        "keys_b, MARIADB, returnMultiValuesGeneratedIds=true",
        "keys_c, CONNECTOR_J, useServerPrepStmts=false",
        "keys_d, MARIADB, returnMultiValuesGeneratedIds=true"
    })
    void theKeysThatADriverReportsFindTheirRows(String table, Driver driver, String option) throws SQLException {
        Sql.execute(connection, create(table, "BIGINT"));
        try (Connection client = proxy.connect(driver, option);
                PreparedStatement insert = client.prepareStatement(
                        "INSERT INTO " + table + " (n) VALUES (?), (?), (?), (?), (?)",
                        Statement.RETURN_GENERATED_KEYS)) {
            for (int n = 1; n <= 5; n++) {
                insert.setInt(n, n);
            }
            insert.executeUpdate();
            List<List<String>> keys = Sql.rows(insert.getGeneratedKeys());
            assertThat(keys).hasSize(5);
            for (int n = 1; n <= 5; n++) {
                assertThat(Sql.value(
                                client,
                                "SELECT n FROM " + table + " WHERE id = "
                                        + keys.get(n - 1).get(0)))
                        .isEqualTo(Integer.toString(n));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"counted", "copied"})
    void oneProxyCountsAsOneServerDoes(String table) throws SQLException {
        Sql.execute(connection, create(table, "INT"));
        assertThat(insert(connection, table)).isEqualTo(1);
        Sql.execute(connection, rows(table, 999));
        assertThat(insert(connection, table)).isEqualTo(1001);
        Sql.execute(connection, "INSERT INTO " + table + " VALUES (50000, 2)", "ALTER TABLE " + table + " ADD KEY (n)");
        assertThat(insert(connection, table)).isEqualTo(50001);
        Sql.execute(connection, "ALTER TABLE " + table + " AUTO_INCREMENT = 70000");
        assertThat(insert(connection, table)).isEqualTo(70000);
        Sql.execute(connection, "DELETE FROM " + table);
        assertThat(insert(connection, table)).isEqualTo(70001);
        Sql.execute(connection, "TRUNCATE TABLE " + table);
        assertThat(insert(connection, table)).isEqualTo(1);
        Sql.execute(connection, "DROP TABLE " + table, create(table, "INT") + " AUTO_INCREMENT = 30");
        assertThat(insert(connection, table)).isEqualTo(30);
    }

    @Test
    void aDumpRestoredThroughOneProxyIsNotDuplicatedByTheBlockOfAnother() throws SQLException {
        Sql.execute(connection, create("restored", "INT"));
        try (TestProxy second = cluster.proxy(RULES);
                Connection other = second.connect()) {
            assertThat(insert(other, "restored")).isEqualTo(1);
            Sql.execute(
                    connection,
                    IntStream.rangeClosed(2, 60)
                            .mapToObj(id -> "(" + id + ", 2)")
                            .collect(Collectors.joining(",", "INSERT INTO restored VALUES ", "")));
            for (int i = 0; i < 20; i++) {
                assertThat(insert(other, "restored")).isGreaterThan(60);
                assertThat(insert(connection, "restored")).isGreaterThan(60);
            }
        }
        assertThat(Sql.column(connection, "SELECT id FROM restored"))
                .hasSize(100)
                .doesNotHaveDuplicates();
    }

    @Test
    void idsStartAboveRowsLoadedWithoutTheProxyAndARestartLeavesNoGap() throws SQLException {
        Sql.execute(connection, create("loaded", "INT"));
        cluster.db1().execute("INSERT INTO shop_3.loaded VALUES (4000, 3)");
        for (int expected = 4001; expected <= 4002; expected++) {
            try (TestProxy restarted = cluster.proxy(RULES);
                    Connection client = restarted.connect()) {
                assertThat(insert(client, "loaded")).isEqualTo(expected);
            }
        }
    }

    @Test
    void aFailedInsertWithTheLargestIdDoesNotUseUpTheColumn() throws SQLException {
        Sql.execute(connection, create("failed", "INT"), rows("failed", 3));
        assertThat(Sql.error(connection, "INSERT INTO failed VALUES (2147483647, NULL)")
                        .getErrorCode())
                .isEqualTo(1048);
        assertThat(insert(connection, "failed")).isEqualTo(4);
    }

    @Test
    void aColumnIsUsedToItsLastValueAndThenRefused() throws SQLException {
        Sql.execute(connection, create("tiny", "TINYINT"), rows("tiny", 120));
        Sql.error(connection, "INSERT INTO tiny VALUES (5000, 1)");
        assertThat(Sql.error(connection, rows("tiny", 8)).getErrorCode()).isEqualTo(ErrorCode.IDS_UNAVAILABLE.code());
        Sql.execute(connection, rows("tiny", 6));
        assertThat(insert(connection, "tiny")).isEqualTo(127);
        assertThat(Sql.error(connection, rows("tiny", 1)).getMessage()).contains("too few values left");
        Sql.execute(connection, "ALTER TABLE tiny MODIFY id INT AUTO_INCREMENT");
        assertThat(insert(connection, "tiny")).isEqualTo(128);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"texts | CHAR(36) | REPLACE(id, '-', '') ", "binaries | BINARY(16) | LOWER(HEX(id))"})
    void uuidsAreVersionSevenAscendAndFindTheirRows(String table, String type, String hex) throws SQLException {
        Sql.execute(connection, "CREATE TABLE " + table + " (id " + type + " PRIMARY KEY, n INT)");
        Sql.execute(
                connection,
                IntStream.range(0, 100)
                        .mapToObj(n -> "(" + n + ")")
                        .collect(Collectors.joining(",", "INSERT INTO " + table + " (n) VALUES ", "")));
        assertThat(Sql.column(connection, "SELECT " + hex + " FROM " + table + " ORDER BY n"))
                .hasSize(100)
                .isSorted()
                .allMatch(id -> id.matches("[0-9a-f]{12}7[0-9a-f]{3}[89ab][0-9a-f]{15}"));
        assertThat(cluster.db1().column("SELECT n FROM shop_3." + table)).isNotEmpty();
        for (List<String> row : Sql.rows(connection, "SELECT n, HEX(id) FROM " + table)) {
            assertThat(Sql.value(connection, "SELECT n FROM " + table + " WHERE id = x'" + row.get(1) + "'"))
                    .isEqualTo(row.get(0));
        }
    }

    @Test
    void snowflakeIdsSpreadOverShardsAndComeInRunsOfAtMost4096() throws SQLException {
        Sql.execute(connection, create("flakes", "BIGINT"));
        for (int i = 0; i < 100; i++) {
            insert(connection, "flakes");
        }
        assertThat(Sql.column(connection, "SELECT DISTINCT id % 4 FROM flakes")).hasSize(4);
        assertThat(Sql.update(connection, rows("flakes", 4096))).isEqualTo(4096);
        assertThat(Sql.error(connection, rows("flakes", 4097)).getErrorCode())
                .isEqualTo(ErrorCode.LIMIT_EXCEEDED.code());
    }
}
