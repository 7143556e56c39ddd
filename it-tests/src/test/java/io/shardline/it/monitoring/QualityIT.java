package io.shardline.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Quality checks, as admin SQL and the metrics report them. */
class QualityIT {
    private static final String CHECKS = "SHOW QUALITY CHECKS";
    private static final String LAYOUTS = """
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
            """;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private static String items(String quality) {
        return TestRules.fourShards(LAYOUTS + "  items: {layout: by-id, key: id, quality: {" + quality + "}}\n");
    }

    @Test
    void everyKindOfTableIsCheckedWithoutGathering() throws SQLException {
        String rules = "proxy: {gather: {max-rows: 50}}\n" + TestRules.fourShards(LAYOUTS + """
                  sharded:
                    layout: by-id
                    key: id
                    quality: &checks
                      every: 200ms
                      null-rate: {code: 10%}
                      duplicates: [code, {key: [id, code], limit: 1%}, note]
                  split: {layout: by-id, key: id, split: {by: day, every: month, ahead: 0}, quality: *checks}
                  everywhere: {broadcast: true, quality: *checks}
                  whole: {quality: *checks}
                """);
        TestProxy proxy = cluster.proxy(rules);
        // Of 400 rows, 40 are NULL. The other codes come in pairs that differ in case and padding, shard and month.
        // A note is the code after a long start, which is all that a server sorts by.
        String rows = IntStream.range(0, 400)
                .mapToObj(id -> "(%1$d, %2$s, '2026-0%3$d-01', CONCAT(REPEAT('x', 2000), %2$s))"
                        .formatted(
                                id,
                                id < 40 ? "NULL" : (id % 2 == 0 ? "'c%d'" : "'C%d '").formatted(id / 2),
                                1 + id % 2))
                .collect(Collectors.joining(","));
        List<String> tables = List.of("sharded", "split", "everywhere", "whole");
        for (String table : tables) {
            proxy.execute(
                    "CREATE TABLE " + table
                            + " (id INT, code VARCHAR(8) COLLATE utf8mb4_general_ci, day DATE,"
                            + " note TEXT COLLATE utf8mb4_general_ci, PRIMARY KEY (id, day))",
                    "INSERT INTO " + table + " VALUES " + rows);
        }
        tables.forEach(table -> awaitPairs(proxy, table));
        assertThat(proxy.metric("shardline_gathered_rows_total")).isZero();
        assertThat(proxy.metric("shardline_quality_ratio", "table=sharded", "check=duplicates(code)"))
                .isEqualTo(0.45);

        proxy.rules()
                .write(
                        rules.replace("{max-rows: 50}", "{}")
                                + "      copy: {layout: by-id, key: id, derived: {select: SELECT * FROM sharded}, quality: *checks}\n");
        awaitPairs(proxy, "copy");
    }

    private static void awaitPairs(TestProxy proxy, String table) {
        Admin.await(
                proxy,
                List.of(
                        "null-rate(code)|passed|10.000|400|40",
                        "duplicates(code)|failed|45.000|400|180",
                        "duplicates(id,code)|passed|0.000|400|0",
                        "duplicates(note)|failed|45.000|400|180"),
                CHECKS + " WHERE Table = '" + table + "'",
                "Check",
                "State",
                "Percent",
                "Rows",
                "Found_rows");
    }

    @Test
    void theLastCountOutlivesItsProxyAndEveryProxyReportsIt() throws SQLException {
        RulesLocation rules = cluster.rulesInFile(TestRules.fourShards(Admin.TABLES));
        TestProxy first = Admin.withItems(cluster.proxy(rules));
        rules.write(items("row-swing: 20%"));
        Admin.await(first, List.of("passed|4 rows"), CHECKS, "State", "Detail");
        first.execute("DELETE FROM items WHERE id = 3");
        first.close();
        // An hour passes.
        cluster.db0().execute("UPDATE _shardline.quality_v1 SET checked_at_ms = checked_at_ms - 3600000");

        List<TestProxy> proxies = List.of(cluster.proxy(rules), cluster.proxy(rules));
        for (TestProxy proxy : proxies) {
            Admin.await(proxy, List.of("failed|25.000|from 4 to 3 rows"), CHECKS, "State", "Percent", "Detail");
            assertThat(proxy.metric("shardline_quality_failed", "check=row-swing"))
                    .isOne();
            assertThat(proxy.metric("shardline_quality_found_rows")).isEqualTo(-1);
        }

        TestProxy last = proxies.get(1);
        proxies.get(0).close();
        rules.write(items("row-swing: 20%, every: 200ms"));
        Admin.await(last, List.of("passed|3 rows"), CHECKS, "State", "Detail");
        assertThat(last.metric("shardline_quality_last_failure_timestamp_seconds"))
                .isPositive();

        rules.write(items("duplicates: id"));
        awaitStored(List.of("duplicates(id)"));
        rules.write(TestRules.fourShards(Admin.TABLES));
        awaitStored(List.of());
    }

    private void awaitStored(List<String> checks) {
        Wait.until(
                "the stored results are those of " + checks,
                () -> cluster.db0()
                        .column("SELECT check_name FROM _shardline.quality_v1")
                        .equals(checks));
    }

    @Test
    void aCheckGivesWayToASchemaChange() throws Exception {
        TestProxy proxy = Admin.withItems(cluster.proxy(items("row-swing: 100%, every: 200ms")));
        Admin.await(proxy, List.of("passed|4 rows"), CHECKS, "State", "Detail");
        String waiting =
                "SELECT id FROM information_schema.processlist WHERE state LIKE '%metadata lock' AND info LIKE '%COUNT(*)%'";
        try (Connection reader = cluster.db1().connect()) {
            // While this holds the change up, each run of the check lasts.
            Sql.execute(reader, "BEGIN", "SELECT * FROM shop_2.items");
            CompletableFuture<Void> change =
                    CompletableFuture.runAsync(() -> cluster.db1().execute("ALTER TABLE shop_2.items COMMENT ''"));

            Admin.await(proxy, List.of("it gave way to a statement that was waiting for the table"), CHECKS, "Detail");
            Wait.until(
                    "the server has ended it",
                    () -> cluster.db1().column(waiting).isEmpty());

            Sql.execute(reader, "COMMIT");
            change.get();
        }
        Admin.await(proxy, List.of("passed|4 rows"), CHECKS, "State", "Detail");
    }

    @Test
    void aCheckThatCannotRunSaysWhyAndRunsOnceItCan() throws SQLException {
        TestProxy proxy = cluster.proxy(items("null-rate: {amount: 100%, note: 0%}"));
        Wait.until(
                "both checks miss the table",
                () -> Admin.show(proxy, CHECKS + " LIKE '%doesn''t exist%'", "State")
                        .equals(List.of("error", "error")));

        Admin.withItems(proxy);
        Admin.await(proxy, List.of("passed", "error"), CHECKS, "State");
        Admin.await(proxy, List.of("shop.items has no column 'note'"), CHECKS + " WHERE State = 'error'", "Detail");
        assertThat(proxy.metric("shardline_quality_error", "check=null-rate(note)"))
                .isOne();

        proxy.execute("ALTER TABLE items ADD note INT");
        Admin.await(proxy, List.of("failed|NULL in 4 of 4 rows"), CHECKS + " LIKE '%note%'", "State", "Detail");
        assertThat(proxy.metric("shardline_quality_error")).isZero();
    }
}
