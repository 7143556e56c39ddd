package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.Maintainer;
import io.shardline.it.derived.Mart.Shape;
import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Account;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the maintainer does about each kind of event, and what its commands say. */
class MaintainerIT {
    private static final String DAILY =
            "SELECT DATE(created_at) AS day, merchant_id, SUM(amount) AS gmv FROM orders GROUP BY DATE(created_at), merchant_id";
    private static final String ORDERS = "INSERT INTO orders VALUES (1, 1, 1, 10, 'a', '2026-01-01 10:00:00'),"
            + " (2, 2, 1, 20, '7', '2026-01-02 23:59:59'), (3, 3, 2, 30, NULL, '2026-01-03 00:00:00'), (4, 4, 3, 0, NULL, '2026-01-03 08:00:00')";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Mart open(UnaryOperator<String> rules) throws SQLException {
        Mart mart = new Mart(cluster, rules, cluster::rulesInFile);
        mart.open();
        mart.write(ORDERS);
        return mart;
    }

    private static String order(int id, String time) {
        return "INSERT INTO orders VALUES (" + id + ", " + id + ", 1, " + id + ", NULL, '" + time + "')";
    }

    @Test
    void theCommandsFindRepairAndRefreshRows() throws SQLException {
        try (Mart mart = open(TestRules::fourShards)) {
            mart.derive(
                    new Shape("daily", "merchant_id", DAILY),
                    new Shape(
                            "top",
                            "",
                            "SELECT merchant_id, SUM(gmv) AS gmv FROM daily GROUP BY merchant_id ORDER BY 2 DESC, 1 LIMIT 2",
                            "refresh: full, every: 1d"),
                    new Shape(
                            "tops", "", "SELECT COUNT(*) AS n, SUM(gmv) AS gmv FROM top", "refresh: full, every: 1d"));
            mart.awaitEqual();
            mart.run("derived", "verify").expect(0);

            mart.tamper("daily", "UPDATE %s SET gmv = 99");
            assertThat(mart.run("derived", "verify", "daily").expect(1)).contains("in 4 rows", "day = '2026-01-01'");
            assertThat(mart.run("derived", "refresh", "daily", "--from", "2026-01-02", "--to", "2026-01-02")
                            .expect(0))
                    .contains("1 row had differed");
            assertThat(Sql.column(mart.client(), "SELECT gmv FROM daily ORDER BY day"))
                    .containsExactly("99.00", "20.00", "99.00", "99.00");
            mart.tamper("daily", "DELETE FROM %s WHERE merchant_id = 2");
            assertThat(mart.run("derived", "verify", "shop.daily", "--repair").expect(0))
                    .contains("repaired 3 rows");
            mart.assertEqual("daily");
            assertThat(mart.run("derived", "list").expect(0))
                    .containsPattern("shop.daily +live +ready +\\d+ +\\S+Z +3");

            mart.write("UPDATE orders SET coupon = 'A ' WHERE user_id = 3");
            mart.derive(new Shape("coupons", "", "SELECT coupon, COUNT(*) AS n FROM orders GROUP BY coupon"));
            Wait.until(
                    "it is built",
                    () -> Sql.column(mart.client(), "SELECT n FROM coupons WHERE coupon = 'a'")
                            .equals(List.of("2")));
            mart.tamper("coupons", "UPDATE %s SET coupon = 'A' WHERE coupon = 'a'");
            mart.run("derived", "verify", "coupons").expect(0);
            mart.tamper("coupons", "UPDATE %s SET n = 9 WHERE coupon = 'a'");
            mart.run("derived", "verify", "coupons").expect(1);

            mart.write(order(50, "2026-01-04"));
            assertThat(mart.run("derived", "verify", "daily", "top").expect(1))
                    .contains("daily: equal", "top: differs from its SELECT in 1 row");
            mart.run("derived", "refresh").expect(0);
            mart.assertEqual("top");
            mart.assertEqual("tops");
            Wait.until(
                    "the old build is dropped",
                    () -> Mart.builds(cluster.db0(), "top").size() == 1);

            assertThat(mart.run("derived", "refresh", "orders").expect(2)).contains("'orders' is not a derived table");
            assertThat(mart.run("derived", "refresh", "--from", "2026-01-02").expect(2))
                    .contains("both --from and --to");
            assertThat(mart.run("derived", "refresh", "top", "--from", "2026-01-02", "--to", "2026-01-02")
                            .expect(2))
                    .contains("--column");
        }
    }

    @Test
    void aLiveTableOutlastsDdlAPurgedLogAndANewDefinition() throws SQLException {
        cluster.setGlobal(cluster.db0(), "time_zone", "'+08:00'");
        cluster.setGlobal(cluster.db1(), "time_zone", "'+08:00'");
        cluster.setGlobal(cluster.reference(), "time_zone", "'+08:00'");
        try (Mart mart = open(TestRules::fourShards)) {
            mart.derive(
                    new Shape("daily", "merchant_id", DAILY),
                    new Shape(
                            "odd",
                            "",
                            "SELECT order_id, CAST(coupon AS SIGNED) AS code, 1 / amount AS share FROM orders"));
            mart.awaitEqual();

            mart.write(
                    "ALTER TABLE orders MODIFY created_at TIMESTAMP NOT NULL DEFAULT '2026-01-01', ADD note INT FIRST");
            mart.write("UPDATE orders SET amount = 5 WHERE user_id = 1");
            mart.awaitEqual();
            mart.write("UPDATE orders SET created_at = '2026-02-01 01:00:00' WHERE user_id = 3");
            mart.awaitEqual();

            mart.stopProxy();
            try (Connection home = cluster.db0().connect()) {
                StatusBook.write(
                        new Jdbc(home),
                        "shop",
                        "odd",
                        new Status(7, Instant.now().minusSeconds(90), null, 0, 0, null));
            }
            assertThat(mart.run("derived", "list").expect(0)).containsPattern("shop.odd +live +stale +7");
            for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                server.column(
                                "SELECT CONCAT(table_schema, '.orders') FROM information_schema.tables WHERE table_name = 'orders'")
                        .forEach(table -> server.execute("DELETE FROM " + table + " WHERE user_id = 2"));
                server.execute("FLUSH BINARY LOGS");
                String newest = Iterables.getLast(server.column("SHOW BINARY LOGS"));
                Wait.until("the log is purged", () -> {
                    server.execute("PURGE BINARY LOGS TO '" + newest + "'", "FLUSH BINARY LOGS");
                    return server.column("SHOW BINARY LOGS").get(0).equals(newest);
                });
            }
            mart.mirror("DELETE FROM orders WHERE user_id = 2");
            mart.switchProxy();
            mart.awaitEqual();

            mart.derive(new Shape("daily", "merchant_id", DAILY.replace("SUM(amount)", "COUNT(*) AS n, MAX(amount)")));
            mart.awaitEqual();
            mart.write("TRUNCATE orders");
            mart.awaitEqual();
        }
    }

    @Test
    void schedulesCatchLateCommitsAndReconcile() throws SQLException {
        try (Mart mart = open(TestRules::fourShards);
                Connection slow = mart.connect()) {
            String late = order(10, "2026-01-03 08:00:01");
            Sql.execute(slow, "BEGIN", late);
            Stopwatch open = Stopwatch.createStarted();
            mart.derive(
                    new Shape(
                            "recent",
                            "merchant_id",
                            "SELECT * FROM orders",
                            "refresh: incremental, by: created_at, every: 1s, reconcile: never"),
                    new Shape("counted", "", "SELECT COUNT(*) AS n FROM orders", "refresh: full, every: 1s"),
                    new Shape("daily", "merchant_id", DAILY, "reconcile: 1s"));
            mart.awaitEqual();

            // More than a minute newer than the open row, so only the age of its transaction reaches back to it.
            Wait.until("the transaction is old", () -> open.elapsed().toMillis() > 3000);
            mart.write(order(11, "2026-01-03 08:01:02"));
            mart.tamper("daily", "UPDATE %s SET gmv = 99 WHERE merchant_id = 2");
            mart.awaitEqual();
            Sql.execute(slow, "COMMIT");
            mart.mirror(late);
            mart.awaitEqual();
            Wait.until(
                    "the repair is counted",
                    () -> mart.run("derived", "list", "daily").text().strip().endsWith(" 1"));

            mart.write("DELETE FROM orders WHERE user_id = 1");
            assertThat(mart.run("derived", "verify", "recent").expect(1)).contains("in 1 row");
            mart.run("derived", "refresh", "recent").expect(0);
            mart.assertEqual("recent");
        }
    }

    @Test
    void aJoinIsBuiltUnderASmallBudgetAndFollowsEachCopyOfABroadcastTable() throws SQLException {
        try (Mart mart = open(tables -> "proxy: {gather: {max-bytes: 1KB}}\n" + TestRules.fourShards(tables));
                Connection branch = cluster.db1().connect()) {
            mart.write(
                    "INSERT INTO regions VALUES (1, 'old')",
                    "INSERT INTO merchants VALUES (1, 'a name of 20 letters', NULL)",
                    IntStream.range(10, 60)
                            .mapToObj(id -> "(" + id + ", 'gold', 1, 1)")
                            .collect(Collectors.joining(", ", "INSERT INTO users VALUES ", "")));
            mart.derive(
                    new Shape(
                            "visited",
                            "",
                            "SELECT user_id, name, REPEAT(name, 9) AS padding FROM users JOIN merchants ON merchant_id = visits"),
                    new Shape("located", "", "SELECT user_id, name FROM users JOIN regions USING (region_id)"));
            mart.awaitEqual();

            // A commit on two servers, whose second part is late.
            String rename = "UPDATE %s.regions SET name = 'new'";
            String holders = "SELECT table_schema FROM information_schema.tables WHERE table_name = 'regions'";
            Sql.execute(branch, "XA START 'late'");
            for (String schema : cluster.db1().column(holders)) {
                Sql.execute(branch, rename.formatted(schema));
            }
            Sql.execute(branch, "XA END 'late'", "XA PREPARE 'late'");
            cluster.db0().column(holders).forEach(schema -> cluster.db0().execute(rename.formatted(schema)));
            Wait.until(
                    "the first part has arrived",
                    () -> Sql.column(mart.client(), "SELECT name FROM located").contains("new"));
            Sql.execute(branch, "XA COMMIT 'late'");
            mart.mirror(rename.formatted("shop"));
            mart.awaitEqual();
        }
    }

    @Test
    void aSuccessorEndsTheTransactionsOfAFormerMaintainerAndNoOthers() throws SQLException {
        try (Mart mart = open(TestRules::fourShards)) {
            mart.derive(new Shape("daily", "merchant_id", DAILY));
            mart.awaitEqual();
            TestProxy other = cluster.proxy(mart.location());
            Account maintainer =
                    new Account(Maintainer.USER, Maintainer.password().value());
            try (Connection frozen = Driver.MARIADB.connect(other.port(), maintainer, "shop");
                    Connection client = other.connect()) {
                // The client then gets the connections that have had the mark.
                Sql.execute(frozen, "BEGIN", "DELETE FROM daily$build1", "ROLLBACK");
                Sql.execute(client, "BEGIN", "UPDATE orders SET amount = 1");
                Sql.execute(frozen, "BEGIN", "DELETE FROM daily$build1");

                mart.switchProxy();
                mart.run("derived", "verify").expect(0);
                Sql.execute(client, "COMMIT");
                mart.mirror("UPDATE orders SET amount = 1");
                mart.awaitEqual();
                assertThatThrownBy(() -> Sql.execute(frozen, "COMMIT")).isInstanceOf(SQLException.class);
            }
        }
    }

    @Test
    void aFailureIsShownUntilItEndsAndAPromotionIsFollowed() throws SQLException {
        DatabaseServer replica = cluster.replica();
        try (Mart mart = open(TestRules::fourShardsWithReplica)) {
            cluster.setGlobal(cluster.db1(), "binlog_row_image", "'MINIMAL'");
            mart.derive(new Shape("daily", "merchant_id", DAILY));
            Wait.until(
                    "the cause is shown",
                    () -> mart.run("derived", "list").text().contains("binlog_row_image = MINIMAL"));
            cluster.db1().execute("SET GLOBAL binlog_row_image = 'FULL'");
            mart.awaitEqual();

            cluster.db0().execute("SET GLOBAL read_only = ON");
            replica.awaitCaughtUp(cluster.db0());
            replica.stopReplication();
            replica.execute("SET GLOBAL read_only = OFF");
            Wait.until("writes go on", () -> {
                mart.write("UPDATE orders SET amount = 7");
                return true;
            });
            mart.awaitEqual();
            Wait.until(
                    "the failure is gone",
                    () -> mart.run("derived", "list").text().contains("ready"));
        }
    }
}
