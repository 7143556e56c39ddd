package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Rows lie where docs/layouts.md says. Pruning is shown with decoys: rows put straight into a table where they do not
 * belong, which a query sees only if it reads that table.
 */
class LayoutsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static Connection app;

    @BeforeAll
    static void start() throws SQLException {
        app = cluster.proxy(TestRules.fourShards("""
                layouts:
                  hash: {function: hash, shards: [s0, s1, s2, s3]}
                  mod16: {function: mod, shards: [s0, s1, s2, s3], tables-per-shard: 4}
                  two: {function: mod, shards: [s0, s1], tables-per-shard: 2, table-function: mod}
                  range: {function: range, ranges: [{below: 10, shard: s0}, {below: 50, shard: s3}, {below: 99, shard: s1}]}
                  list: {function: list, values: {s0: [de, fr], s1: [us]}, otherwise: s2}
                  month: {function: interval, every: month, shards: [s0, s1, s2, s3]}
                  hot: {function: mod, shards: [s0, s1], hot-keys: [{key: 42, shard: s3}, {key: 7, shards: [s0, s1, s2]}]}
                tables:
                  hashed: {layout: hash, key: a}
                  composite: {layout: hash, key: [a, b]}
                  modded: {layout: mod16, key: a}
                  numbered: {layout: mod16, key: id}
                  two_keys: {layout: two, key: a, table-key: b}
                  ranged: {layout: range, key: a}
                  listed: {layout: list, key: a}
                  monthly: {layout: month, key: a}
                  salted: {layout: hot, key: a, salt: b}
                  copied: {broadcast: true}
                """)).connect();
    }

    @AfterAll
    static void stop() throws SQLException {
        app.close();
    }

    private static DatabaseServer server(int shard) {
        return shard < 2 ? cluster.db0() : cluster.db1();
    }

    private static void fill(String table, String keyType, String rows) throws SQLException {
        Sql.execute(
                app,
                "CREATE TABLE " + table + " (a " + keyType + ", b INT)",
                "INSERT INTO " + table + " VALUES " + rows);
    }

    /** The values of b in one physical table. */
    private static List<String> held(int shard, String table) {
        return server(shard).column("SELECT b FROM shop_" + shard + "." + table + " ORDER BY b");
    }

    private static void decoy(int shard, String table, String row) {
        server(shard).execute("INSERT INTO shop_" + shard + "." + table + " VALUES " + row);
    }

    private static List<String> found(String table, String condition) throws SQLException {
        return Sql.column(app, "SELECT b FROM " + table + " WHERE " + condition + " ORDER BY b");
    }

    @Test
    void hash() throws SQLException {
        fill("hashed", "BIGINT", "(1, 1), (3, 3), (4, 4), (11, 11), (42, 42), (NULL, 0)");
        assertThat(List.of(held(0, "hashed"), held(1, "hashed"), held(2, "hashed"), held(3, "hashed")))
                .containsExactly(List.of("0", "3"), List.of("1", "42"), List.of("4"), List.of("11"));
        decoy(3, "hashed", "(3, -1), (NULL, -2)");
        assertThat(found("hashed", "a IN (3, '042')")).containsExactly("3", "42");
        assertThat(found("hashed", "a BETWEEN 1 AND 4")).containsExactly("1", "3", "4");
        assertThat(found("hashed", "a IS NULL")).containsExactly("0");
        assertThat(found("hashed", "a + 0 = 3")).containsExactly("-1", "3");
    }

    @Test
    void compositeKey() throws SQLException {
        fill("composite", "INT", "(2, 3), (3, 1), (42, 7)");
        assertThat(List.of(held(0, "composite"), held(1, "composite"), held(2, "composite")))
                .containsExactly(List.of("1"), List.of("3"), List.of("7"));
        decoy(1, "composite", "(3, -1)");
        decoy(3, "composite", "(-1, 3)");
        assertThat(found("composite", "a = 3")).containsExactly("1");
        assertThat(found("composite", "b = 3")).containsExactly("3");
    }

    @Test
    void sixteenTablesOverFourShards() throws SQLException {
        fill("modded", "INT", "(6, 1), (22, 2), (-1, 3)");
        assertThat(held(2, "modded_6")).containsExactly("1", "2");
        assertThat(held(3, "modded_15")).containsExactly("3");
        decoy(2, "modded_2", "(22, -1)");
        assertThat(found("modded", "a = 22")).containsExactly("2");
    }

    @Test
    void generatedIdAsTheKey() throws SQLException {
        Sql.execute(
                app,
                "CREATE TABLE numbered (id INT AUTO_INCREMENT PRIMARY KEY, b INT) AUTO_INCREMENT = 17",
                "INSERT INTO numbered (b) VALUES (1), (2)");
        assertThat(found("numbered", "id = LAST_INSERT_ID()")).containsExactly("1");
        assertThat(held(1, "numbered_1")).containsExactly("1");
        assertThat(held(2, "numbered_2")).containsExactly("2");
    }

    @Test
    void shardByOneColumnAndTableByAnother() throws SQLException {
        fill("two_keys", "INT", "(0, 10), (0, 11), (1, 12), (1, 13)");
        assertThat(List.of(held(0, "two_keys_0"), held(1, "two_keys_1"), held(0, "two_keys_2"), held(1, "two_keys_3")))
                .containsExactly(List.of("10"), List.of("12"), List.of("11"), List.of("13"));
        decoy(0, "two_keys_0", "(1, 13)");
        assertThat(found("two_keys", "a = 1")).containsExactly("12", "13");
        assertThat(found("two_keys", "b = 13")).containsExactly("13");
    }

    @Test
    void range() throws SQLException {
        fill("ranged", "INT", "(NULL, 0), (9, 9), (9.5, 10), (49, 49), (50, 50)");
        assertThat(List.of(held(0, "ranged"), held(3, "ranged"), held(1, "ranged")))
                .containsExactly(List.of("0", "9"), List.of("10", "49"), List.of("50"));
        decoy(1, "ranged", "(20, -1)");
        assertThat(found("ranged", "a < 50")).containsExactly("9", "10", "49");
        assertThat(found("ranged", "a = 99")).isEmpty();
        assertThat(Sql.error(app, "INSERT INTO ranged VALUES (1, 1), (99, 99)").getErrorCode())
                .isEqualTo(ErrorCode.UNPLACEABLE_ROW.code());
        assertThat(found("ranged", "a = 1")).isEmpty();
    }

    @Test
    void list() throws SQLException {
        fill("listed", "CHAR(2) COLLATE utf8mb4_general_ci", "('DE', 1), ('us ', 2), ('jp', 3), (NULL, 4)");
        assertThat(List.of(held(0, "listed"), held(1, "listed"), held(2, "listed")))
                .containsExactly(List.of("1"), List.of("2"), List.of("3", "4"));
        decoy(2, "listed", "('de', -1)");
        assertThat(found("listed", "a = 'dé'")).containsExactly("1");
        assertThat(found("listed", "a > 'g'")).containsExactly("2", "3");
    }

    @Test
    void interval() throws SQLException {
        fill("monthly", "DATETIME", "('2026-01-31 23:59:59', 1), ('2026-02-01', 2), ('2026-06-30', 6)");
        assertThat(List.of(held(0, "monthly"), held(1, "monthly"))).containsExactly(List.of("1"), List.of("2", "6"));
        decoy(2, "monthly", "('2026-02-02', -1)");
        assertThat(found("monthly", "a >= '2026-01-15' AND a < '2026-03-01'")).containsExactly("1", "2");
    }

    @Test
    void hotKeys() throws SQLException {
        fill("salted", "INT", "(42, 42), (7, 1), (7, 2), (7, 4), (8, 8)");
        assertThat(List.of(held(0, "salted"), held(1, "salted"), held(2, "salted"), held(3, "salted")))
                .containsExactly(List.of("2", "8"), List.of("1"), List.of("4"), List.of("42"));
        decoy(0, "salted", "(42, -1)");
        assertThat(found("salted", "a = 42")).containsExactly("42");
        assertThat(found("salted", "a = 7")).containsExactly("1", "2", "4");
        assertThat(Sql.lines(app, "SELECT a, COUNT(*) FROM salted WHERE a < 9 GROUP BY a ORDER BY a"))
                .containsExactly("7|3", "8|1");
    }

    @Test
    void everyCopyOfABroadcastRowHasOneIdAndOneTime() throws SQLException {
        Sql.execute(app, "CREATE TABLE copied (id INT AUTO_INCREMENT PRIMARY KEY, at DATETIME(6) DEFAULT NOW(6))");
        assertThat(Sql.update(app, "INSERT INTO copied VALUES (), ()")).isEqualTo(2);
        Sql.execute(app, "ALTER TABLE copied ADD added DATETIME(6) DEFAULT NOW(6)");
        String rows = "SELECT CONCAT_WS(',', id, at, added) FROM ";
        for (int shard = 0; shard < 4; shard++) {
            assertThat(server(shard).column(rows + "shop_" + shard + ".copied"))
                    .hasSize(2)
                    .isEqualTo(Sql.column(app, rows + "copied"));
        }
    }
}
