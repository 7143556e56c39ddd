package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every form of INSERT, and schema changes, leave each global index with exactly the entries of the table's rows. */
class GlobalIndexInsertsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static final int ROUNDS = Integer.getInteger("shardline.rounds", 10);

    private static TestProxy proxy;
    private static Connection sharded;
    private static Connection single;

    @BeforeAll
    static void start() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  l: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  orders: {layout: l, key: buyer, indexes: [seller]}
                  people: {layout: l, key: id}
                  stock: {layout: l, key: item}
                  numbered: {layout: l, key: item, trusted: [id]}
                  badges: {layout: l, key: buyer}
                  later: {layout: l, key: id}
                  vouched: {layout: l, key: buyer, trusted: [id]}
                """));
        sharded = proxy.connect();
        single = cluster.reference().connect();
        Sql.execute(single, "CREATE SCHEMA shop", "USE shop");
        for (Connection side : List.of(sharded, single)) {
            Sql.execute(
                    side,
                    "CREATE TABLE orders (id BIGINT AUTO_INCREMENT PRIMARY KEY, buyer INT NOT NULL, seller INT, n INT)",
                    "CREATE TABLE badges (id INT PRIMARY KEY, buyer INT, code INT UNIQUE, n INT)",
                    "CREATE TABLE people (id INT PRIMARY KEY, email VARCHAR(9) COLLATE utf8mb4_general_ci, n INT,"
                            + " UNIQUE KEY one_email (email))");
        }
    }

    @AfterAll
    static void stop() throws SQLException {
        sharded.close();
        single.close();
    }

    @BeforeEach
    void empty() throws SQLException {
        for (Connection side : List.of(sharded, single)) {
            Sql.execute(side, "DELETE FROM orders", "DELETE FROM people", "DELETE FROM badges");
        }
    }

    private static List<String> entryTables(DatabaseServer server, String prefix) {
        return server.column("SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables"
                + " WHERE table_name LIKE '\\_shardline\\_" + prefix + "\\_%'");
    }

    private static void assertEntries(String table, String column, String held) throws SQLException {
        String select = "SELECT CONCAT_WS('|', " + held + ") FROM ";
        List<String> entries = new ArrayList<>();
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            List<String> tables = entryTables(server, table + "_" + column);
            assertThat(tables).hasSize(2);
            entries.addAll(server.column(select + tables.get(0) + " UNION ALL " + select + tables.get(1)));
        }
        assertThat(entries)
                .containsExactlyInAnyOrderElementsOf(
                        Sql.column(sharded, select + table + " WHERE " + column + " IS NOT NULL"));
    }

    private static void assertIndexed() throws SQLException {
        assertEntries("orders", "id", "id, buyer");
        assertEntries("orders", "seller", "seller, id, buyer");
        assertEntries("badges", "id", "id, buyer");
        assertEntries("badges", "code", "code, buyer");
        assertEntries("people", "email", "email, id");
    }

    private static String outcome(Connection side, String sql) {
        try {
            return "rows " + Sql.update(side, sql);
        } catch (SQLException e) {
            return "error " + e.getErrorCode();
        }
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @ParameterizedTest
    @CsvSource({"orders, seller", "people, email", "badges, code"})
    void randomInsertsDoWhatOneServerDoes(String table, String column) throws SQLException {
        Random random = new Random(1);
        Supplier<String> row = !table.equals("people")
                ? () -> "(" + (1 + random.nextInt(9)) + "," + random.nextInt(5) + ","
                        + pick(random, List.of("1", "2", "'3'", "NULL")) + ",0)"
                : () -> "(" + random.nextInt(12) + ","
                        + pick(random, List.of("'a'", "'A'", "'b'", "'é'", "'e'", "'f'", "'g'", "'h'", "NULL")) + ",0)";
        String upsert = "INSERT INTO %s VALUES %s ON DUPLICATE KEY UPDATE ";
        List<String> forms = List.of(
                "INSERT INTO %s VALUES %s",
                "INSERT IGNORE INTO %s VALUES %s",
                "REPLACE INTO %s VALUES %s",
                upsert + "n = n + 1, id = id",
                upsert + column + " = VALUES(" + column + ")");

        for (int round = 0; round < ROUNDS; round++) {
            // In a transaction, a statement that fails must undo its own steps and no others.
            Sql.execute(sharded, "BEGIN");
            for (int step = 0; step < 8; step++) {
                String rows = Stream.generate(row).limit(1 + random.nextInt(3)).collect(Collectors.joining(","));
                String sql = pick(random, forms).formatted(table, rows);
                assertThat(outcome(sharded, sql)).as(sql).isEqualTo(outcome(single, sql));
                assertThat(Sql.lines(sharded, "SELECT * FROM " + table))
                        .as(sql)
                        .containsExactlyInAnyOrderElementsOf(Sql.lines(single, "SELECT * FROM " + table));
            }
            Sql.execute(sharded, "COMMIT");
            assertIndexed();
            if (round % 2 == 1) {
                empty();
            }
        }
    }

    @Test
    void aDuplicateOnAnotherShardFailsUnderItsOwnName() throws SQLException {
        Sql.execute(sharded, "INSERT INTO people VALUES (1, 'ann', 0)");
        SQLException duplicate = Sql.error(sharded, "INSERT INTO people VALUES (2, 'Ann', 0)");
        assertThat(duplicate.getErrorCode()).isEqualTo(1062);
        assertThat(duplicate.getMessage()).containsPattern("Duplicate entry 'Ann' for key '(people\\.)?one_email'");
        assertThat(Sql.column(sharded, "SELECT id FROM people")).containsExactly("1");
    }

    @Test
    void anUpsertFindsItsRowOnAnotherShard() throws SQLException {
        Sql.execute(sharded, "INSERT INTO orders VALUES (5, 1, 7, 0)");
        assertThat(Sql.update(sharded, "INSERT INTO orders VALUES (5, 2, 8, 0) ON DUPLICATE KEY UPDATE seller = 9"))
                .isEqualTo(2);
        assertThat(Sql.update(sharded, "INSERT IGNORE INTO orders VALUES (5, 3, 7, 0), (6, 3, 7, 0)"))
                .isEqualTo(1);
        assertThat(outcome(sharded, "REPLACE INTO orders VALUES (5, 2, 7, 0)")).isEqualTo("rows 2");
        assertThat(Sql.lines(sharded, "SELECT * FROM orders ORDER BY id")).containsExactly("5|2|7|0", "6|3|7|0");
        assertIndexed();
    }

    @Test
    void concurrentUpsertsOfOneKeyMakeOneRow() throws Exception {
        concurrently((buyer, id) ->
                "INSERT INTO orders VALUES (" + id + ", " + buyer + ", 1, 1) ON DUPLICATE KEY UPDATE n = n + 1");
        assertThat(Sql.column(sharded, "SELECT n FROM orders")).hasSize(10).containsOnly("4");
        assertIndexed();
    }

    @Test
    void concurrentUpsertsOfNeighbouringKeysAllSucceed() throws Exception {
        concurrently((client, step) -> "INSERT INTO orders VALUES (" + (4 * step + client) + ", 0, 1, 1)"
                + " ON DUPLICATE KEY UPDATE seller = VALUES(seller)");
        assertThat(Sql.value(sharded, "SELECT COUNT(*) FROM orders")).isEqualTo("40");
        assertIndexed();
    }

    /** Four clients run ten statements each. */
    private static void concurrently(BiFunction<Integer, Integer, String> sql) throws Exception {
        List<Callable<Void>> clients = IntStream.range(0, 4)
                .<Callable<Void>>mapToObj(number -> () -> {
                    try (Connection client = proxy.connect()) {
                        for (int step = 1; step <= 10; step++) {
                            Sql.execute(client, sql.apply(number, step));
                        }
                    }
                    return null;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(clients.size());
        try {
            for (Future<Void> client : threads.invokeAll(clients)) {
                client.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void aGeneratedIdKeepsItsRowOutOfXa() throws SQLException {
        String prepares = "SHOW GLOBAL STATUS LIKE 'Com_xa_prepare'";
        try (Connection db0 = cluster.db0().connect();
                Connection db1 = cluster.db1().connect()) {
            List<List<String>> before = List.of(Sql.lines(db0, prepares), Sql.lines(db1, prepares));
            for (int buyer = 0; buyer < 12; buyer++) {
                Sql.execute(sharded, "INSERT INTO orders (buyer) VALUES (" + buyer + ")");
                assertThat(Sql.column(sharded, "SELECT buyer FROM orders WHERE id = LAST_INSERT_ID()"))
                        .containsExactly(String.valueOf(buyer));
            }
            assertThat(List.of(Sql.lines(db0, prepares), Sql.lines(db1, prepares)))
                    .isEqualTo(before);
        }
        assertIndexed();
    }

    @ParameterizedTest
    @CsvSource({"stock", "numbered"})
    void lastInsertIdNamesARowThatWasInserted(String table) throws SQLException {
        String insert = "INSERT INTO " + table + " (item) VALUES ";
        String latest = "SELECT item FROM " + table + " WHERE id = LAST_INSERT_ID()";
        Sql.execute(
                sharded,
                "CREATE TABLE " + table + " (id INT AUTO_INCREMENT PRIMARY KEY, item INT UNIQUE, n INT DEFAULT 0)",
                insert + "(1), (2)",
                insert + "(2), (1) ON DUPLICATE KEY UPDATE n = n + 1");
        assertThat(Sql.column(sharded, latest)).containsExactly("1");
        Sql.execute(sharded, insert.replace("INTO", "IGNORE") + "(1), (7), (4)");
        assertThat(Sql.column(sharded, latest)).containsExactly("7");
    }

    @Test
    void conflictsAreResolvedWithoutGapLocks() throws SQLException {
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
            assertThat(outcome(client, "REPLACE INTO orders VALUES (1, 1, 1, 0)"))
                    .isEqualTo("rows 1");
            assertThat(outcome(client, "INSERT IGNORE INTO people VALUES (1, 'a', 0)"))
                    .isEqualTo("rows 1");
            assertThat(outcome(client, "INSERT INTO people VALUES (2, 'c', 0) ON DUPLICATE KEY UPDATE id = id"))
                    .isEqualTo("rows 1");
            assertThat(outcome(client, "REPLACE INTO people VALUES (1, 'b', 0)"))
                    .isEqualTo("rows 2");
        }
    }

    @Test
    void indexesFollowTheSchema() throws SQLException {
        String unsafe = "error " + ErrorCode.UNSAFE_DDL.code();
        Sql.execute(
                sharded,
                "CREATE TABLE later (id INT PRIMARY KEY, a INT, b DATE)",
                "CREATE UNIQUE INDEX a ON later (a)",
                "INSERT INTO later VALUES (1, 1, '2026-01-01')");
        assertThat(outcome(sharded, "INSERT INTO later VALUES (2, 1, NULL)")).isEqualTo("error 1062");
        assertThat(outcome(sharded, "ALTER TABLE later ADD UNIQUE (b)")).isEqualTo(unsafe);
        assertThat(outcome(sharded, "ALTER TABLE later MODIFY a SMALLINT")).isEqualTo(unsafe);
        Sql.execute(sharded, "ALTER TABLE later MODIFY a BIGINT", "INSERT INTO later VALUES (4, 9999999999, NULL)");
        assertThat(outcome(sharded, "INSERT INTO later VALUES (5, 9999999999, NULL)"))
                .isEqualTo("error 1062");
        assertThat(outcome(sharded, "ALTER TABLE later CHANGE a A BIGINT")).isEqualTo(unsafe);
        assertThat(outcome(sharded, "ALTER TABLE later TRUNCATE PARTITION p0")).isEqualTo(unsafe);
        assertThat(outcome(sharded, "ALTER TABLE orders DROP PRIMARY KEY, ADD PRIMARY KEY (id, buyer)"))
                .isEqualTo(unsafe);
        Sql.execute(sharded, "ALTER TABLE later RENAME INDEX a TO renamed");
        assertThat(Sql.error(sharded, "INSERT INTO later VALUES (2, 1, NULL)").getMessage())
                .contains("renamed'");
        assertThat(Sql.column(sharded, "SHOW TABLES")).noneMatch(name -> name.startsWith("_"));
        String entries = entryTables(cluster.db0(), "later").get(0).replaceFirst(".*\\.", "");
        assertThat(outcome(sharded, "SELECT * FROM " + entries)).isEqualTo("error 1146");

        Sql.execute(sharded, "DROP TABLE later");
        assertThat(entryTables(cluster.db1(), "later")).isEmpty();
        Sql.execute(
                sharded,
                "CREATE TABLE later (id INT PRIMARY KEY, a INT UNIQUE)",
                "INSERT INTO later VALUES (2, 1)",
                "DROP INDEX a ON later",
                "INSERT INTO later VALUES (3, 1)");
        assertThat(entryTables(cluster.db1(), "later")).isEmpty();
    }

    @Test
    void truncateEmptiesTheIndexesAndLeavesNoTransactionOpen() throws SQLException {
        Sql.execute(sharded, "INSERT INTO orders VALUES (1, 1, 1, 0), (2, 2, 2, 0)");
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "SET autocommit = 0, sql_safe_updates = 1", "TRUNCATE orders");
            assertThat(outcome(sharded, "INSERT INTO orders VALUES (1, 2, 1, 0)"))
                    .isEqualTo("rows 1");
        }
        assertIndexed();
    }

    @Test
    void aTruncateThatAShardRefusesIsFinishedByDeleting() throws SQLException {
        Sql.execute(sharded, "INSERT INTO orders VALUES (3, 3, 1, 0), (7, 3, 2, 0), (10, 3, 3, 0)");
        try (Connection reader = proxy.connect();
                Connection client = proxy.connect()) {
            Sql.execute(reader, "BEGIN", "SELECT * FROM orders WHERE buyer = 3");
            Sql.execute(client, "SET lock_wait_timeout = 1");
            Sql.execute(client, "TRUNCATE orders");
        }
        assertThat(Sql.value(sharded, "SELECT COUNT(*) FROM orders")).isEqualTo("0");
        assertIndexed();
    }

    @Test
    void aTrustedKeyHasNoIndex() throws SQLException {
        Sql.execute(
                sharded,
                "CREATE TABLE vouched (id INT PRIMARY KEY, buyer INT)",
                "INSERT INTO vouched VALUES (1, 1), (1, 2)");
        assertThat(entryTables(cluster.db0(), "vouched")).isEmpty();
    }
}
