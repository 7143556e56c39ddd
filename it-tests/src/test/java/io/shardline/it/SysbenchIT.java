package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.tools.Sysbench;
import io.shardline.local.Shop;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SysbenchIT {
    private static final int ROWS = 10_000;
    private static final int TRANSACTIONS = 100;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;
    private static Sysbench sysbench;

    @BeforeAll
    static void prepare() {
        // No server sees a deadlock that spans two of them. The lock timeout ends it, and sysbench tries again.
        cluster.setGlobal(cluster.db0(), "innodb_lock_wait_timeout", "2");
        cluster.setGlobal(cluster.db1(), "innodb_lock_wait_timeout", "2");
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-id: {function: hash, shards: [s0, s1, s2, s3]}
                tables:
                  sbtest1: {layout: by-id, key: id}
                """));
        sysbench = new Sysbench(proxy.port(), TestCluster.APP, Shop.DATABASE, ROWS);
        sysbench.prepare();

        assertThat(List.of(
                        cluster.db0().column("SELECT COUNT(*) FROM shop_0.sbtest1 FORCE INDEX (k_1)"),
                        cluster.db0().column("SELECT COUNT(*) FROM shop_1.sbtest1 FORCE INDEX (k_1)"),
                        cluster.db1().column("SELECT COUNT(*) FROM shop_2.sbtest1 FORCE INDEX (k_1)"),
                        cluster.db1().column("SELECT COUNT(*) FROM shop_3.sbtest1 FORCE INDEX (k_1)")))
                .allSatisfy(count -> assertThat(Integer.parseInt(count.get(0))).isBetween(ROWS / 5, ROWS / 3));
    }

    @ParameterizedTest(name = "{0}, prepared statements: {1}")
    @CsvSource({"oltp_read_only, auto", "oltp_read_only, disable", "oltp_read_write, auto", "oltp_read_write, disable"})
    void runsToItsEndAndKeepsEveryRow(String workload, String prepared) throws SQLException {
        Sysbench.Summary run = sysbench.run(
                workload,
                "--db-ps-mode=" + prepared,
                "--threads=4",
                "--events=" + TRANSACTIONS,
                "--time=120",
                "--rand-seed=1",
                "--rand-type=uniform");

        assertThat(run.transactions()).isEqualTo(TRANSACTIONS);
        assertThat(run.reconnects()).isZero();
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.lines(connection, "SELECT COUNT(*), MIN(id), MAX(id) FROM sbtest1"))
                    .containsExactly(ROWS + "|1|" + ROWS);
        }
    }
}
