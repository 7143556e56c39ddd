package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.derived.Mart.Shape;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the maintainer keeps for itself stays out of a derived table's description, and ends with the table. */
class TracesIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void neitherOwnColumnsNorADroppedTablesFiguresShow() throws SQLException {
        try (Mart mart = new Mart(cluster, TestRules::fourShards, cluster::rulesInFile)) {
            mart.open();
            String plain = mart.rules();
            mart.derive(
                    new Shape("part", "user_id", "SELECT user_id, amount FROM orders"),
                    new Shape("keyless", "", "SELECT coupon, COUNT(*) AS n FROM orders GROUP BY coupon"),
                    new Shape("whole", "", "SELECT user_id, order_id FROM orders"));
            mart.write("INSERT INTO orders VALUES (1, 1, 1, 10, 'a', '2026-01-01')");
            mart.awaitEqual();
            Connection client = mart.client();
            assertDescribed(client, "part", List.of("user_id", "amount"), List.of());
            assertDescribed(client, "keyless", List.of("coupon", "n"), List.of());
            assertDescribed(client, "whole", List.of("user_id", "order_id"), List.of("user_id", "order_id"));

            mart.tamper("whole", "DELETE FROM %s");
            mart.run("derived", "verify", "whole", "--repair").expect(0);
            String repaired = "SELECT repaired_rows FROM _shardline.derived_v1 WHERE table_name = 'whole'";
            assertThat(cluster.db0().column(repaired)).containsExactly("1");
            mart.location().write(plain);
            Wait.until(
                    "its rule is gone", () -> !Sql.column(client, "SHOW TABLES").contains("whole"));
            Sql.execute(client, "DROP TABLE whole");
            mart.location().write(mart.rules());
            Wait.until("it counts anew", () -> cluster.db0().column(repaired).equals(List.of("0")));
        }
    }

    private static void assertDescribed(Connection client, String table, List<String> columns, List<String> key)
            throws SQLException {
        String own = " WHERE table_schema = 'shop' AND table_name = '" + table + "'";
        String described = "SELECT column_name FROM information_schema.columns" + own;
        for (String query : List.of("DESCRIBE " + table, "SHOW FULL COLUMNS FROM " + table, described)) {
            assertThat(Sql.column(client, query)).as(query).containsExactlyInAnyOrderElementsOf(columns);
        }
        for (String query : List.of(
                described + " AND column_key = 'PRI'",
                "SELECT column_name FROM information_schema.key_column_usage" + own)) {
            assertThat(Sql.column(client, query)).as(query).containsExactlyInAnyOrderElementsOf(key);
        }
        for (String query : List.of(
                "DESCRIBE " + table,
                "SHOW INDEX FROM " + table,
                "SHOW CREATE TABLE " + table,
                "SELECT * FROM information_schema.statistics" + own,
                "SELECT * FROM information_schema.table_constraints" + own)) {
            String text = Sql.lines(client, query).toString();
            assertThat(text).as(query).doesNotContain("shardline");
            assertThat(text.contains("PRI")).as(text).isEqualTo(!key.isEmpty());
        }
        assertThat(Sql.lines(client, "SHOW TABLE STATUS").toString()).doesNotContain("shardline");
        String definition =
                Sql.rows(client, "SHOW CREATE TABLE " + table).get(0).get(1);
        Sql.execute(client, definition.replaceFirst("TABLE `", "TEMPORARY TABLE `like_"));
    }
}
