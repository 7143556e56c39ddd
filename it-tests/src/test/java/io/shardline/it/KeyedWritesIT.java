package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Lookups in global indexes, and the UPDATEs and DELETEs that lock their rows first, against one server. */
class KeyedWritesIT {
    private static final int ROWS = 24;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy shardline;
    private static Connection proxy;
    private static Connection reference;

    @BeforeAll
    static void createTables() throws SQLException {
        shardline = cluster.proxy(TestRules.fourShards("""
                layouts:
                  one: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 2}
                tables:
                  t: {layout: one, key: k, indexes: [grp]}
                  u: {layout: one, key: k}
                  r: {broadcast: true}
                """));
        proxy = shardline.connect();
        reference = cluster.reference().connect();
        Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
        onBoth(
                "CREATE TABLE t (id INT PRIMARY KEY, k INT NOT NULL, code VARCHAR(8) COLLATE utf8mb4_general_ci,"
                        + " grp INT, n INT, UNIQUE KEY by_code (code))",
                "CREATE TABLE u (k INT PRIMARY KEY, n INT)",
                "CREATE TABLE r (id INT PRIMARY KEY, token CHAR(36), chance DOUBLE, at DATETIME(6))");
    }

    @BeforeEach
    void fill() throws SQLException {
        List<String> rows = new ArrayList<>();
        for (int id = 0; id < ROWS; id++) {
            rows.add("(%d, %d, %s, %d, 0)".formatted(id, id % 9, id % 4 == 3 ? "NULL" : "'c" + id + "'", id % 5));
        }
        onBoth(
                "DELETE FROM t",
                "DELETE FROM u",
                "INSERT INTO t VALUES " + String.join(", ", rows),
                "INSERT INTO u VALUES (0, 0), (1, 1), (2, 0), (3, 1), (4, 0), (5, 1), (6, 0), (9, 1)");
    }

    @AfterAll
    static void disconnect() throws SQLException {
        proxy.close();
        reference.close();
    }

    private static void onBoth(String... statements) throws SQLException {
        Sql.execute(proxy, statements);
        Sql.execute(reference, statements);
    }

    @Test
    void aUniqueValueReachesOneEntryAndOneRow() throws SQLException {
        for (String sql : List.of(
                "SELECT * FROM t WHERE id = 5",
                "SELECT * FROM t WHERE code = 'C5 '",
                "SELECT * FROM u JOIN t USING (k) WHERE id = '5'",
                "SELECT * FROM t WHERE id = 5 LIMIT 1 FOR UPDATE",
                "UPDATE t SET n = 1 WHERE id = 5")) {
            double before = shardline.metric("shardline_queries_total");
            String outcome = outcome(proxy, sql);
            assertThat(shardline.metric("shardline_queries_total") - before)
                    .as(sql)
                    // A join is first checked against its entry.
                    .isEqualTo(sql.contains("JOIN") ? 3 : 2);
            assertThat(outcome).as(sql).isEqualTo(outcome(reference, sql));
        }
    }

    @Test
    void randomChangesDoWhatOneServerDoesAndKeepEveryEntry() throws SQLException {
        Random random = new Random(Long.getLong("random.seed", 1));
        for (int round = 0; round < Integer.getInteger("random.rounds", 6); round++) {
            fill();
            boolean transaction = round % 2 == 0;
            onBoth(transaction ? "BEGIN" : "DO 0");
            for (int step = 0; step < 12; step++) {
                for (String sql : List.of(change(random), "SELECT * FROM t WHERE " + condition(random))) {
                    assertThat(outcome(proxy, sql)).as(sql).isEqualTo(outcome(reference, sql));
                }
            }
            onBoth("COMMIT");
            assertThat(outcome(proxy, "SELECT * FROM t")).isEqualTo(outcome(reference, "SELECT * FROM t"));
            assertEntriesMatchRows();
        }
    }

    private static String change(Random random) {
        String where = " WHERE " + condition(random);
        String limit = " ORDER BY grp DESC, id LIMIT " + random.nextInt(4);
        return switch (random.nextInt(11)) {
            case 0 -> "DELETE FROM t" + where + " AND id % 2 = 0";
            case 1 -> "DELETE FROM t" + where + limit;
            case 2 -> "DELETE t FROM u LEFT JOIN t USING (k)" + where + " AND u.n = 1";
            case 3 -> "DELETE u, t FROM u LEFT JOIN t ON t.k = u.k AND t.grp = 1 WHERE u.k = " + random.nextInt(10);
            case 4 -> "UPDATE t SET code = 'C" + random.nextInt(ROWS) + "'" + where;
            case 5 -> "UPDATE t SET code = IF(code IS NULL, CONCAT('x', id), NULL)" + where;
            case 6 -> "UPDATE t SET grp = NULLIF(grp + 1, 5), n = grp" + where + limit;
            case 7 -> "UPDATE t JOIN u USING (k) SET grp = 4, u.n = 1" + where;
            case 8 -> "UPDATE t SET n = n + 1" + where + limit;
            case 9 -> "UPDATE t SET grp = 2" + where + " AND EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND u.n = 1)";
            default -> "UPDATE t SET id = %1$d, grp = 3 WHERE id = %1$d".formatted(random.nextInt(ROWS));
        };
    }

    private static String condition(Random random) {
        int value = random.nextInt(ROWS + 2);
        return switch (random.nextInt(6)) {
            case 0 -> "id = " + value;
            case 1 -> "id IN (" + value + ", " + random.nextInt(ROWS) + ")";
            case 2 -> "code = 'c" + value + "'";
            case 3 -> "grp = " + value % 5;
            case 4 -> "k = " + value % 9;
            default -> "id > " + value;
        };
    }

    private static String outcome(Connection connection, String sql) {
        try {
            return sql.startsWith("SELECT")
                    ? Sql.lines(connection, sql).stream().sorted().toList().toString()
                    : Sql.update(connection, sql) + " rows";
        } catch (SQLException e) {
            return e.getErrorCode() == 1062 ? "duplicate" : e.getMessage();
        }
    }

    private static void assertEntriesMatchRows() throws SQLException {
        for (String columns : List.of("id, k", "code, k", "grp, id, k")) {
            String first = columns.substring(0, columns.indexOf(','));
            List<String> entries = new ArrayList<>();
            for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                try (Connection direct = server.connect()) {
                    for (String table : Sql.column(
                            direct,
                            "SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables"
                                    + " WHERE table_name LIKE '\\_shardline\\_t\\_" + first + "\\_%'")) {
                        entries.addAll(Sql.lines(direct, "SELECT " + columns + " FROM " + table));
                    }
                }
            }
            assertThat(entries)
                    .containsExactlyInAnyOrderElementsOf(
                            Sql.lines(reference, "SELECT " + columns + " FROM t WHERE " + first + " IS NOT NULL"));
        }
    }

    @Test
    void aDuplicateOnAnotherShardUndoesOnlyItsStatement() throws SQLException {
        onBoth("BEGIN", "UPDATE t SET code = 'new' WHERE id = 1");
        SQLException duplicate = Sql.error(proxy, "UPDATE t SET code = 'NEW', n = 7 WHERE id = 2");
        assertThat(duplicate.getErrorCode()).isEqualTo(1062);
        assertThat(duplicate.getMessage()).contains("by_code").doesNotContain("_shardline");
        onBoth("COMMIT");
        assertThat(Sql.lines(proxy, "SELECT code, n FROM t WHERE k IN (1, 2) AND id < 3 ORDER BY id"))
                .containsExactly("new|0", "c2|0");
        assertEntriesMatchRows();
    }

    @Test
    void anUpdateMaySetTheShardKeyToWhatItIsOrToAnother() throws SQLException {
        for (String sql : List.of(
                "UPDATE t SET k = 1, n = 3 WHERE id = 10",
                "UPDATE t SET id = 10, k = '1', code = 'saved', grp = 0 WHERE id = 10",
                "UPDATE t SET k = 1 WHERE id = 999",
                "UPDATE t SET k = 9 WHERE id = 10",
                "UPDATE t SET k = 1 WHERE id IN (10, 11)")) {
            assertThat(outcome(proxy, sql)).as(sql).isEqualTo(outcome(reference, sql));
        }
        assertThat(outcome(proxy, "SELECT * FROM t")).isEqualTo(outcome(reference, "SELECT * FROM t"));
        assertEntriesMatchRows();
    }

    @Test
    void savingARowWithItsKeyTakesOneStatement() throws SQLException {
        double before = shardline.metric("shardline_queries_total");
        assertThat(Sql.update(proxy, "UPDATE t SET id = 10, k = 1, n = 3 WHERE id = 10"))
                .isEqualTo(1);
        assertThat(shardline.metric("shardline_queries_total") - before).isEqualTo(1);
    }

    @Test
    void aWriteSeesWhatWasCommittedAfterItsSnapshot() throws SQLException {
        try (Connection early = shardline.connect()) {
            Sql.execute(early, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
            onBoth(
                    "DELETE FROM t WHERE id = 1",
                    "INSERT INTO t VALUES (1, 6, 'c1', 1, 0)",
                    "UPDATE u SET n = 5 WHERE k = 2");
            for (String sql : List.of(
                    "UPDATE t SET n = 9 WHERE id = 1",
                    "UPDATE t SET n = 8 WHERE grp = 1 ORDER BY k DESC, id LIMIT 3",
                    "UPDATE t JOIN u ON u.n = t.id SET t.k = u.k WHERE u.n > 1",
                    "DELETE FROM t WHERE k IN (SELECT k FROM u WHERE n = 5)")) {
                assertThat(Sql.update(early, sql)).isPositive().isEqualTo(Sql.update(reference, sql));
            }
            Sql.execute(early, "COMMIT");
        }
        assertThat(outcome(proxy, "SELECT * FROM t")).isEqualTo(outcome(reference, "SELECT * FROM t"));
        assertEntriesMatchRows();
    }

    @Test
    void aSnapshotThatLacksAnEntryStillFindsItsRow() throws SQLException {
        try (Connection early = shardline.connect()) {
            // Only db0 has its snapshot before the rows arrive. They lie on db1, and their entries on both.
            Sql.execute(early, "BEGIN", "SELECT * FROM u WHERE k = 0");
            for (int id = 100; id < 108; id++) {
                Sql.execute(proxy, "INSERT INTO t VALUES (%1$d, 2, NULL, %1$d, 0)".formatted(id));
            }
            for (int id = 100; id < 108; id++) {
                assertThat(Sql.column(early, "SELECT k FROM t WHERE id = " + id))
                        .containsExactly("2");
                assertThat(Sql.column(early, "SELECT k FROM t WHERE grp = " + id))
                        .containsExactly("2");
            }
        }
    }

    @Test
    void aSnapshotFindsTheRowThatHadAUniqueValueBeforeItMoved() throws SQLException {
        // The rows with keys 0 and 1 lie on db0. The entries of these values lie on both servers.
        for (int value = 0; value < 8; value++) {
            String code = "'m" + value + "'";
            Sql.execute(proxy, "UPDATE t SET code = " + code + " WHERE id = 0");
            try (Connection early = shardline.connect()) {
                Sql.execute(early, "BEGIN", "SELECT * FROM t WHERE k = 0");
                Sql.execute(
                        proxy,
                        "UPDATE t SET code = NULL WHERE id = 0",
                        "UPDATE t SET code = " + code + " WHERE id = 1");
                assertThat(Sql.column(early, "SELECT id FROM t WHERE code = " + code))
                        .containsExactly("0");
            }
        }
    }

    @Test
    void aReadFindsAValueThatMovesBetweenItsLookupAndItsRow() throws Exception {
        // The rows with keys 0 and 1 lie on db0, in different tables.
        for (String query : List.of("SELECT id FROM t WHERE code = 'c0'", "SELECT MAX(id) FROM t WHERE code = 'c0'")) {
            fill();
            try (Connection direct = cluster.db0().connect();
                    Connection reader = shardline.connect();
                    Connection mover = shardline.connect()) {
                // The reader will wait for the first table with its entry in hand. The writer has that table open
                // already.
                Sql.execute(
                        mover,
                        "BEGIN",
                        "UPDATE t SET code = NULL WHERE k = 0 AND id = 0",
                        "UPDATE t SET code = 'c0' WHERE k = 1 AND id = 1");
                FutureTask<Boolean> lock = started(() -> Sql.verbatim(direct).execute("LOCK TABLES shop_0.t_0 WRITE"));
                awaitWaiting(1);
                FutureTask<List<String>> read = started(() -> Sql.column(reader, query));
                awaitWaiting(2);
                Sql.execute(mover, "COMMIT");
                lock.get();
                Sql.execute(direct, "UNLOCK TABLES");
                assertThat(read.get()).as(query).singleElement().isIn("0", "1");
            }
        }
    }

    @Test
    void concurrentMovesLoseNoRowAndNoUpdate() throws Exception {
        List<FutureTask<Long>> clients = new ArrayList<>();
        for (int seed = 0; seed < 3; seed++) {
            Random random = new Random(seed);
            clients.add(started(() -> {
                long moved = 0;
                try (Connection client = shardline.connect()) {
                    for (int step = 0; step < 25; step++) {
                        moved += Sql.update(
                                client,
                                "UPDATE t SET k = k + " + random.nextInt(8) + ", n = n + 1 WHERE id = "
                                        + random.nextInt(3));
                    }
                }
                return moved;
            }));
        }
        for (FutureTask<Long> client : clients) {
            assertThat(client.get()).isEqualTo(25);
        }
        assertThat(Sql.lines(proxy, "SELECT COUNT(*), SUM(n) FROM t")).containsExactly(ROWS + "|75");
    }

    private static <T> FutureTask<T> started(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }

    private static void awaitWaiting(int statements) {
        Wait.until(
                "statements wait for the table",
                () -> cluster.db0()
                                .column(
                                        "SELECT id FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'")
                                .size()
                        >= statements);
    }

    @Test
    void stepsAreHiddenFromTheSession() throws SQLException {
        Sql.execute(proxy, "SELECT * FROM u", "DELETE FROM t WHERE grp = 1");
        assertThat(Sql.lines(proxy, "SELECT ROW_COUNT(), FOUND_ROWS() FROM t WHERE id = 5"))
                .containsExactly("5|8");
        try (Connection careful = shardline.connect()) {
            Sql.execute(careful, "SET sql_select_limit = 1");
            assertThat(Sql.update(careful, "DELETE FROM t WHERE grp = 2")).isEqualTo(5);
            Sql.execute(careful, "SET sql_safe_updates = 1");
            assertThat(Sql.error(careful, "DELETE FROM t").getErrorCode()).isEqualTo(1175);
            assertThat(Sql.error(careful, "DELETE FROM t WHERE n = 12345").getErrorCode())
                    .isEqualTo(1175);
        }
    }

    @Test
    void everyCopyOfABroadcastRowGetsTheSameRandomValues() throws SQLException {
        Sql.execute(
                proxy,
                "INSERT INTO r (id) VALUES (1), (2), (3), (4), (5), (6)",
                "UPDATE r SET token = UUID(), chance = RAND(), at = NOW(6)");
        List<List<String>> first = Sql.rows(proxy, "SELECT * FROM r ORDER BY id");
        assertThat(first)
                .extracting(row -> row.get(1))
                .doesNotHaveDuplicates()
                .allMatch(token -> token.matches("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
        assertThat(first)
                .extracting(row -> Double.valueOf(row.get(2)))
                .doesNotHaveDuplicates()
                .allMatch(chance -> chance >= 0 && chance < 1);
        Sql.execute(proxy, "UPDATE r SET token = UUID()", "DELETE FROM r WHERE id > 1 AND RAND() < 0.5");
        List<List<String>> second = Sql.rows(proxy, "SELECT * FROM r ORDER BY id");
        assertThat(second.get(0).get(1)).isNotEqualTo(first.get(0).get(1));
        for (int shard = 0; shard < 4; shard++) {
            assertThat(Sql.rows(proxy, "SELECT r.* FROM r, u WHERE k = " + shard + " ORDER BY id"))
                    .isEqualTo(second);
        }
    }
}
