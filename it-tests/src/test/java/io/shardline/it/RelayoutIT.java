package io.shardline.it;

import static io.shardline.it.RuleEdits.REJECTED;
import static io.shardline.it.RuleEdits.REJECTIONS;
import static io.shardline.it.RuleEdits.TABLE_UNUSABLE;
import static io.shardline.it.RuleEdits.VERSION;
import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.column;
import static io.shardline.it.RuleEdits.error;
import static io.shardline.it.RuleEdits.reject;
import static io.shardline.it.RuleEdits.replace;
import static org.assertj.core.api.Assertions.assertThat;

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

/** An empty table may change its placement, and no write that races the change is lost. */
class RelayoutIT {
    private static final String UNLISTED = TestRules.fourShards("""
            layouts:
              by-mod: {function: mod, shards: [s0, s1, s2, s3]}
              by-hash: {function: hash, shards: [s0, s1, s2, s3]}
              split: {function: mod, shards: [s2, s3], tables-per-shard: 2}
              ranged: {function: range, ranges: [{below: 10, shard: s1}, {below: 20, shard: s2}]}
            tables:
            """);
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY, note VARCHAR(9) DEFAULT '{?}',"
            + " tag VARCHAR(40) DEFAULT (CONCAT('a', UUID())), CHECK (id > 0))";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void anEmptyTableIsCreatedInItsNewPlacesForEveryProxy() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(UNLISTED));
        TestProxy other = cluster.proxy(proxy.rules());
        proxy.execute(CREATE);
        accept(proxy, laidOut("split"));
        Wait.until("the other proxy follows", () -> other.metric(VERSION) == proxy.metric(VERSION));

        other.execute("INSERT INTO t (id) VALUES (1), (2), (3), (4)");
        assertThat(column(proxy, "SELECT note FROM t WHERE id = 3")).containsExactly("{?}");
        assertThat(cluster.db1().column("SELECT id FROM shop_3.t_3")).containsExactly("3");
        assertThat(cluster.db0().column("SHOW TABLES FROM shop_0")).isEmpty();
        assertThat(cluster.db0().column("SELECT table_name FROM _shardline.placements"))
                .isEmpty();
        assertThat(other.metric(REJECTIONS)).isZero();
    }

    @Test
    void aProxyLeftOnOtherRulesWithholdsTheTable() throws SQLException {
        TestProxy proxy = cluster.proxy(laidOut("by-mod"));
        TestProxy stale = cluster.proxy(laidOut("by-mod"));
        proxy.execute(CREATE, "CREATE TABLE plain (id INT)");
        accept(proxy, laidOut("by-hash"));

        assertThat(error(stale, "INSERT INTO t (id) VALUES (1)").getErrorCode()).isEqualTo(TABLE_UNUSABLE);
        proxy.execute("INSERT INTO t (id) VALUES (1)");
        stale.execute("INSERT INTO plain VALUES (1)");
        accept(stale, laidOut("by-hash"));
        assertThat(column(stale, "SELECT id FROM t WHERE id = 1")).containsExactly("1");
    }

    @Test
    void anUncommittedRowCounts() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(laidOut("by-mod")));
        proxy.execute(CREATE);
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "BEGIN", "INSERT INTO t (id) VALUES (3)");
            assertThat(reject(proxy, laidOut("by-hash"))).contains("There are rows in shop_3.t");
            Sql.execute(connection, "COMMIT");
        }
        assertThat(column(proxy, "SELECT id FROM t WHERE id = 3")).containsExactly("3");
    }

    @Test
    void aRowThatArrivesBeforeEveryProxyHasConfirmedUndoesTheChange() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(laidOut("by-mod")));
        proxy.execute(CREATE);
        try (Connection slowProxy = cluster.db1().connect()) {
            Sql.execute(slowProxy, "DO GET_LOCK('slow', 0)", "INSERT INTO _shardline.readers VALUES ('slow', 0)");
            proxy.rules().write(laidOut("by-hash"));
            Wait.until("the table is fenced", () -> fences() == 1);
            Sql.execute(slowProxy, "INSERT INTO shop_3.t (id) VALUES (3)");
        }
        Wait.until("the fence is lifted", () -> proxy.metric(REJECTED) == 1 && fences() == 0);
        Wait.until(
                "the row is served",
                () -> column(proxy, "SELECT id FROM t WHERE id = 3").equals(List.of("3")));
    }

    @Test
    void theFenceOfADeadProxyExpires() throws SQLException {
        TestProxy proxy = cluster.proxy(laidOut("by-mod"));
        proxy.execute(CREATE);
        cluster.db1()
                .execute(
                        "UPDATE _shardline.placements SET fenced_until = UTC_TIMESTAMP(3) + INTERVAL 0.3 SECOND",
                        "UPDATE _shardline.server SET generation = generation + 1");
        Wait.until(
                "the fence is lifted",
                () -> fences() == 0 && column(proxy, "SELECT id FROM t").isEmpty());
    }

    @Test
    void whatCannotBeCarriedOverIsRejected() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(UNLISTED));
        proxy.execute(CREATE, "CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES t (id))");
        assertThat(reject(proxy, laidOut("by-mod"))).contains("triggers or foreign keys");
        accept(proxy, UNLISTED);
        proxy.execute("DROP TABLE child", "ALTER TABLE t ADD UNIQUE (note(3))");
        assertThat(reject(proxy, laidOut("by-mod"))).contains("no global index could enforce it");
    }

    @Test
    void idsThatDoNotFitAnExistingColumnAreRejected() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(laidOut("by-mod")));
        proxy.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)");
        assertThat(reject(proxy, replace(laidOut("by-mod"), "key: id", "key: id, ids: snowflake")))
                .contains("BIGINT");
    }

    @Test
    void anEditThatIsRejectedForAnotherReasonMovesNothing() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(laidOut("by-mod")));
        proxy.execute(CREATE);
        String noKey = "proxy: {tls: {certificate: \"${TLS_CERTIFICATE}\", key: \"${TLS_CA}\"}}\n";
        assertThat(reject(proxy, noKey + laidOut("by-hash"))).contains("proxy.tls");
        proxy.execute("INSERT INTO t (id) VALUES (3)");
        assertThat(cluster.db1().column("SELECT id FROM shop_3.t")).containsExactly("3");
    }

    @Test
    void aRangeMayBeAppendedToATableWithRows() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(laidOut("ranged")));
        proxy.execute(CREATE, "INSERT INTO t (id) VALUES (1), (11)");
        accept(proxy, replace(laidOut("ranged"), "shard: s2}]", "shard: s2}, {below: 30, shard: s1}]"));
        proxy.execute("INSERT INTO t (id) VALUES (21)");
        assertThat(cluster.db0().column("SELECT id FROM shop_1.t")).containsExactly("1", "21");
        assertThat(reject(proxy, laidOut("ranged"))).contains("would be stranded");
    }

    private int fences() {
        return cluster.db1()
                .column("SELECT 1 FROM _shardline.placements WHERE fenced_until IS NOT NULL")
                .size();
    }

    private static String laidOut(String layout) {
        return UNLISTED + "      t: {layout: " + layout + ", key: id}\n";
    }
}
