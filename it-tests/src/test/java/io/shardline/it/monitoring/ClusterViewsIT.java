package io.shardline.it.monitoring;

import static io.shardline.it.monitoring.Admin.await;
import static io.shardline.it.monitoring.Admin.show;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What admin SQL tells of servers, proxies and storage, in good times and bad. */
class ClusterViewsIT {
    private static final String RULES = TestRules.fourShards(Admin.TABLES);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void healthIsShownWhileEveryServerIsDown() throws SQLException {
        TestProxy proxy = Admin.withItems(cluster.proxy(RULES));
        await(proxy, List.of("up", "up", "up", "up"), "SHOW SHARDS", "State");
        try (Connection admin = Admin.connect(proxy)) {
            cluster.setGlobal(cluster.db0(), "read_only", "1");
            await(proxy, List.of("s0", "s1"), "SHOW SHARDS WHERE State = 'down'", "Shard");
            await(proxy, List.of("db0"), "SHOW SERVERS LIKE '%is read-only'", "Server");
            Wait.until("two shards are up", () -> proxy.metric("shardline_shard_up") == 2);

            cluster.db0().freeze();
            cluster.db1().freeze();
            Wait.until("no shard is up", () -> proxy.metric("shardline_shard_up") == 0);
            assertThat(Sql.column(admin, "SHOW SHARDS WHERE State = 'down'")).hasSize(4);
            assertThat(Sql.rows(admin, "SHOW PROXIES")).hasSize(1);
            assertThat(proxy.http("/status.json")).contains("\"State\":\"down\"");
        } finally {
            cluster.db0().start();
            cluster.db1().start();
        }
    }

    @Test
    void poolsCountTheirWaits() throws SQLException {
        Admin.withItems(cluster.proxy(RULES)).close();
        TestProxy proxy =
                cluster.proxy(RULES.replace("user: shardline", "pool: {size: 1, wait-timeout: 1s}, user: shardline"));
        try (Connection holder = proxy.connect();
                Connection waiter = proxy.connect()) {
            Sql.execute(holder, "BEGIN", "UPDATE items SET amount = 1 WHERE id = 2");
            assertThat(Sql.error(waiter, "UPDATE items SET amount = 1 WHERE id = 3")
                            .getErrorCode())
                    .isEqualTo(9011);
            await(
                    proxy,
                    List.of("db1|statements|1|0|1"),
                    "SHOW POOLS WHERE Failed_waits = 1 AND Waited_ms >= 900",
                    "Server",
                    "Purpose",
                    "Busy",
                    "Idle",
                    "Size");
            assertThat(proxy.metric("shardline_pool_wait_failures_total", "server=db1"))
                    .isEqualTo(1);
        }
    }

    @Test
    void proxiesWithFilesOfTheirOwnSeeEachOthersRules() throws SQLException {
        TestProxy first = cluster.proxy(RULES);
        TestProxy second = cluster.proxy(RULES);
        String other = "SHOW PROXIES WHERE State = 'up'";
        String same = other + " AND Checksum = " + (long) first.metric("shardline_rules_checksum");
        await(first, List.of("127.0.0.1:" + second.port() + "|1|null"), same, "Listen", "Version", "Rejected");

        second.rules().write(RULES + "proxy: {slow-query: 2s}\n");
        await(first, List.of("2"), other, "Version");
        assertThat(show(first, same, "Version")).isEmpty();

        second.rules().write(RULES + "proxy: {slow-querry: 2s}\n");
        await(first, List.of("2"), other + " AND Rejected LIKE 'version 3: %slow-querry%'", "Version");

        second.close();
        await(first, List.of(), other, "Listen");
    }

    @Test
    void proxiesShowTheRevisionOfEtcdThatTheyRun() throws SQLException {
        RulesLocation rules = cluster.rulesInEtcd(RULES);
        TestProxy first = cluster.proxy(rules);
        cluster.proxy(rules);
        double before = first.metric("shardline_rules_version");
        rules.write(RULES + "proxy: {slow-query: 2s}\n");
        Wait.until("the edit is in force", () -> first.metric("shardline_rules_version") > before);
        long version = (long) first.metric("shardline_rules_version");
        await(first, List.of("self|" + version, "up|" + version), "SHOW PROXIES", "State", "Version");
    }

    @Test
    void aBranchWhoseDeciderIsUnknownIsInDoubtUntilItIsEnded() throws SQLException {
        TestProxy proxy = Admin.withItems(cluster.proxy(RULES));
        String xid = "'sl1-000000000000-0000000000000000-1-1', '1'";
        cluster.db1()
                .execute("XA START " + xid, "UPDATE shop_2.items SET amount = 0", "XA END " + xid, "XA PREPARE " + xid);
        await(proxy, List.of("db1|" + xid), "SHOW IN-DOUBT TRANSACTIONS LIKE '%decides it is down%'", "Server", "Xid");
        assertThat(proxy.metric("shardline_unresolved_branches", "server=db1")).isEqualTo(1);

        cluster.db1().execute("XA ROLLBACK " + xid);
        await(proxy, List.of(), "SHOW IN-DOUBT TRANSACTIONS", "Xid");
    }

    @Test
    void rowsSkewAndDisksComeFromTheServers() throws SQLException {
        TestProxy proxy = Admin.withItems(cluster.proxy(RULES.replaceFirst("user: shardline", "disk: 2TB, $0")));
        proxy.execute(
                "INSERT INTO items VALUES (5, 0), (9, 0), (13, 0), (17, 0)",
                "CREATE TABLE unlisted (id INT PRIMARY KEY)");
        cluster.db0().execute("ANALYZE TABLE shop_0.items, shop_1.items");
        cluster.db1().execute("ANALYZE TABLE shop_2.items, shop_3.items");

        await(
                proxy,
                List.of("shop_0.items|1", "shop_1.items|5", "shop_2.items|1", "shop_3.items|1"),
                "SHOW TABLE SIZES LIKE 'items'",
                "Physical_table",
                "Rows");
        assertThat(show(proxy, "SHOW SKEW", "Table", "Skew", "Rows", "Largest_shard"))
                .containsExactly("items|2.500|8|s1");
        assertThat(show(proxy, "SHOW DISKS WHERE Used_bytes > 30000", "Server", "Capacity_bytes"))
                .hasSize(2)
                .contains("db0|" + (2L << 40));
        if (!"docker".equals(System.getenv("SHARDLINE_TEST_BACKEND"))) {
            // The disk of a server on this machine needs no size in the rules.
            assertThat(proxy.metric("shardline_disk_capacity_bytes", "server=db1"))
                    .isGreaterThan(proxy.metric("shardline_disk_used_bytes", "server=db1"));
        }
        assertThat(proxy.metric("shardline_table_rows", "table=items", "shard=s1"))
                .isEqualTo(5);
        assertThat(proxy.metric("shardline_table_skew_ratio", "table=items")).isEqualTo(2.5);
        assertThat(proxy.http("/metrics")).doesNotContain("unlisted");
    }
}
