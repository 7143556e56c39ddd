package io.shardline.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The writes of {@code writes/cases.sql} against one server: their replies and warnings, the rows that they leave, where
 * those lie, and their index entries.
 */
class ComplexWritesIT {
    private static final int FOUND_ROWS = 2;

    /** How each table is compared. Generated ids differ, since a rollback loses more of them on one side. */
    private static final Map<String, String> CONTENTS = Map.of(
            "t", "*",
            "parent", "*",
            "child", "*",
            "keyless", "k, a, b, f + 0e0",
            "numbered", "IF(id < 1000, id, 0), k, u, n",
            "copied", "*",
            "plain", "IF(id < 1000, id, 0), name, n",
            "dated", "*",
            "typed", "*, f + 0e0, hidden");

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    /** By a connection to their server that sees what is not committed. */
    private static final Map<Connection, List<String>> physicalTables = new HashMap<>();

    @BeforeAll
    static void createTables() throws IOException, SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  one: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                  other: {function: hash, shards: [s0, s1, s2, s3]}
                  months: {function: interval, every: month, shards: [s0, s1, s2, s3]}
                tables:
                  t: {layout: one, key: k, indexes: [grp]}
                  parent: {layout: other, key: k}
                  child: {layout: other, key: k}
                  keyless: {layout: one, key: k}
                  numbered: {layout: one, key: k}
                  typed: {layout: one, key: k}
                  dated: {layout: months, key: at}
                  copied: {broadcast: true}
                  wide: {layout: other, key: k}
                """));
        String[] statements = lines("tables.sql").toArray(String[]::new);
        proxy.execute(statements);
        try (Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
            Sql.execute(reference, statements);
        }
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            Connection direct = server.connect();
            physicalTables.put(
                    direct,
                    Sql.column(
                            direct,
                            "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE table_schema LIKE 'shop%'"));
            Sql.execute(direct, "SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED");
        }
    }

    @AfterAll
    static void disconnect() throws SQLException {
        for (Connection server : physicalTables.keySet()) {
            server.close();
        }
    }

    private static Stream<String> lines(String resource) throws IOException {
        return Resources.readLines(Resources.getResource("writes/" + resource), UTF_8).stream()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"));
    }

    static Stream<String> cases() throws IOException {
        return lines("cases.sql");
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void aWriteDoesWhatOneServerDoes(String line) throws IOException, SQLException {
        for (int capabilities : line.contains("UPDATE") ? List.of(0, FOUND_ROWS) : List.of(0)) {
            try (WireClient sharded = new WireClient(proxy.port(), TestCluster.APP, "shop", capabilities);
                    WireClient reference =
                            new WireClient(cluster.reference().port(), DatabaseServer.ADMIN, "shop", capabilities)) {
                for (WireClient client : List.of(sharded, reference)) {
                    client.query("SET autocommit = 0, timestamp = 1780000000.5");
                }
                try {
                    Splitter.on(" ;; ").splitToList(line).forEach(sql -> compare(sql, sharded, reference));
                    compareTables(line, sharded, reference);
                } finally {
                    sharded.query("ROLLBACK");
                    reference.query("ROLLBACK");
                }
            }
        }
    }

    private static void compare(String statement, WireClient sharded, WireClient reference) {
        boolean fails = statement.startsWith("!");
        String sql = statement.substring(fails ? 2 : 0);
        List<Object> expected = outcome(reference, sql);
        assertThat(expected.get(0) instanceof Reply.Failure)
                .as("%s fails on one server: %s", sql, expected)
                .isEqualTo(fails);
        assertThat(outcome(sharded, sql)).as(sql).isEqualTo(expected);
    }

    private static List<Object> outcome(WireClient client, String sql) {
        Reply reply = query(client, sql);
        if (reply instanceof Reply.Failure failure) {
            // Other messages name a physical constraint, or quote the text around a syntax error.
            boolean sameText = failure.message().contains(" at row ") || failure.code() >= 9000;
            return List.of(new Reply.Failure(failure.code(), failure.sqlState(), sameText ? failure.message() : ""));
        }
        if (reply instanceof Reply.Rows rows) {
            return List.of(
                    rows.columns().stream().map(Reply.Column::label).toList(),
                    sql.startsWith("SELECT") ? sorted(rows) : rows.rows(),
                    rows.warnings());
        }
        Reply.Ok ok = (Reply.Ok) reply;
        return List.of(
                ok.affectedRows(), ok.info(), ok.warnings(), ok.warnings() == 0 ? List.of() : warnings(client, sql));
    }

    /** Unless the rows are given, their numbers depend on a server's plan. */
    private static List<String> warnings(WireClient client, String sql) {
        return sorted(query(client, "SHOW WARNINGS")).stream()
                .map(warning -> sql.contains("VALUES") ? warning : warning.replaceAll("row \\d+", "row"))
                .sorted()
                .toList();
    }

    private static Reply query(WireClient client, String sql) {
        try {
            return client.query(sql);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<String> sorted(Reply reply) {
        assertThat(reply).isInstanceOf(Reply.Rows.class);
        return ((Reply.Rows) reply)
                .rows().stream().map(row -> String.join("|", row)).sorted().toList();
    }

    private static void compareTables(String line, WireClient sharded, WireClient reference) throws SQLException {
        for (Map.Entry<String, String> each : CONTENTS.entrySet()) {
            String table = each.getKey();
            if (Pattern.compile("\\b" + table + "\\b").matcher(line).find()) {
                String all = "SELECT " + each.getValue() + " FROM " + table;
                List<String> expected = sorted(query(reference, all));
                assertThat(sorted(query(sharded, all))).as(table).isEqualTo(expected);
                if (table.equals("copied")) {
                    assertThat(stored("copied", "*"))
                            .isEqualTo(expected.stream()
                                    .flatMap(row -> Stream.of(row, row, row, row))
                                    .toList());
                } else if (!table.equals("plain")) {
                    // Each physical table is asked only for the keys that belong in it.
                    String key = table.equals("dated") ? "at" : "k";
                    String keys = String.join(
                            ",", sorted(query(reference, "SELECT DISTINCT QUOTE(" + key + ") FROM " + table)));
                    assertThat(sorted(query(
                                    sharded,
                                    all + " WHERE " + key + " IS NULL OR " + key + " IN ("
                                            + (keys.isEmpty() ? "0" : keys) + ")")))
                            .as("%s by its keys", table)
                            .isEqualTo(expected);
                }
                for (String columns :
                        table.equals("t") ? List.of("id, k", "code, k", "alt, k", "grp, id, k") : List.<String>of()) {
                    String first = columns.substring(0, columns.indexOf(','));
                    assertThat(stored("_shardline_t_" + first + "_.*", columns))
                            .as("the entries of %s", first)
                            .isEqualTo(sorted(
                                    query(reference, "SELECT " + columns + " FROM t WHERE " + first + " IS NOT NULL")));
                }
            }
        }
    }

    /** The rows of all physical tables whose names match. */
    private static List<String> stored(String pattern, String columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        for (Connection server : physicalTables.keySet()) {
            String query = Objects.requireNonNull(physicalTables.get(server)).stream()
                    .filter(table -> table.matches(".*\\." + pattern))
                    .map(table -> "SELECT " + columns + " FROM " + table)
                    .collect(Collectors.joining(" UNION ALL "));
            rows.addAll(Sql.lines(server, query));
        }
        return rows.stream().sorted().toList();
    }

    @Test
    void writesOfManyBatchesAreAllOrNothing() throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "INSERT INTO wide VALUES (1, 1, REPEAT('x', 300))");

            for (int rows = 1; rows < 8192; rows *= 2) {
                assertThat(Sql.update(
                                client, "INSERT INTO wide SELECT id + " + rows + ", k + " + rows + ", pad FROM wide"))
                        .isEqualTo(rows);
            }
            String totals = "SELECT COUNT(*), SUM(k - id) FROM wide";
            assertThat(Sql.error(client, "INSERT INTO wide SELECT id + 8192, 8000 - k, pad FROM wide ORDER BY id")
                            .getMessage())
                    .containsIgnoringCase("constraint");
            assertThat(Sql.error(client, "UPDATE wide SET k = 1200 - k WHERE id <= 1500")
                            .getMessage())
                    .containsIgnoringCase("constraint");
            assertThat(Sql.lines(client, totals)).containsExactly("8192|0");

            assertThat(Sql.update(client, "UPDATE wide SET k = k + 1 WHERE id <= 1500"))
                    .isEqualTo(1500);
            assertThat(Sql.lines(client, totals)).containsExactly("8192|1500");
            assertThat(Sql.value(client, "SELECT k FROM wide WHERE id = 1234")).isEqualTo("1235");
            assertThat(Sql.update(client, "DELETE FROM wide")).isEqualTo(8192);
            assertThat(stored("_shardline_wide_.*", "id")).isEmpty();
        }
    }
}
