package io.shardline.it;

import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.column;
import static io.shardline.it.RuleEdits.error;
import static io.shardline.it.RuleEdits.replace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What proxies learn from the servers, and what they refuse to take on trust. */
class CatalogIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              l: {function: hash, shards: [s0, s2]}
            tables:
              t: {layout: l, key: id}
            """);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void ddlHasReachedTheOtherProxiesWhenItReturns() throws SQLException {
        TestProxy proxy = cluster.proxy(RULES);
        TestProxy other = cluster.proxy(RULES);
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY)");
        other.execute("INSERT INTO t VALUES (1)");
        proxy.execute("ALTER TABLE t ADD note INT FIRST");
        other.execute("INSERT INTO t VALUES (7, 2)");
        assertThat(column(proxy, "SELECT note FROM t WHERE id = 2")).containsExactly("7");

        other.execute("DROP TABLE t", "CREATE TABLE t (id DATE PRIMARY KEY)", "INSERT INTO t VALUES ('2024-01-02')");
        proxy.execute("INSERT INTO t VALUES ('2024-01-03')");
        assertThat(column(other, "SELECT id FROM t WHERE id IN ('2024-01-02', '2024-01-03')"))
                .hasSize(2);
    }

    @Test
    void aKeyCollationIsStoredAndNotLearnedAgain() throws SQLException {
        try (TestProxy proxy = cluster.proxy(RULES)) {
            proxy.execute(
                    "CREATE TABLE t (id VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY)",
                    "INSERT INTO t VALUES ('abc'), ('def'), ('ghi')");
        }
        assertThat(cluster.db1().column("SELECT name FROM _shardline.collations"))
                .containsExactly("utf8mb4_general_ci");
        TestProxy later = cluster.proxy(RULES);
        assertThat(column(later, "SELECT id FROM t WHERE id IN ('ABC ', 'DEF', 'Ghi')"))
                .hasSize(3);

        cluster.db0().execute("UPDATE _shardline.collations SET weights = 'damaged'");
        assertThatThrownBy(() -> cluster.proxy(RULES)).hasMessageContaining("damaged");
    }

    @Test
    void tablesMadeOnTheServersAreNotServedWhileTheyFailTheCheck() throws SQLException {
        TestProxy proxy = cluster.proxy(RULES);
        cluster.db0().execute("CREATE TABLE shop_0.t SELECT 1 AS id", "CREATE TABLE shop_0.plain SELECT 1 AS id");
        cluster.db1().execute("CREATE TABLE shop_2.t (id INT NOT NULL)");

        assertThat(error(proxy, "SELECT * FROM t").getMessage()).contains("rows but no recorded placement");
        assertThat(column(proxy, "SELECT id FROM plain")).containsExactly("1");
        assertThatThrownBy(() -> cluster.proxy(RULES)).hasMessageContaining("rows but no recorded placement");
        accept(proxy, RULES + "# an edit that has nothing to do with it\n");

        cluster.db0().execute("DELETE FROM shop_0.t");
        proxy.execute("CREATE TABLE any_ddl (id INT)", "INSERT INTO t VALUES (1)");
        assertThat(column(cluster.proxy(RULES), "SELECT id FROM t WHERE id = 1"))
                .containsExactly("1");
    }

    @Test
    void serversThatWouldAnswerDifferentlyAreRejected() {
        cluster.db0().execute("CREATE SCHEMA shop_0 COLLATE utf8mb4_bin", "CREATE SCHEMA shop_1 COLLATE latin1_bin");
        assertThatThrownBy(() -> cluster.proxy(RULES)).hasMessageContaining("differ in their default collation");
        cluster.db0().execute("DROP SCHEMA shop_1");
        cluster.proxy(RULES).close();
        assertThat(
                        cluster.db1()
                                .column(
                                        "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = 'shop_3'"))
                .containsExactly("utf8mb4_bin");

        cluster.setGlobal(cluster.db1(), "time_zone", "'-05:45'");
        assertThatThrownBy(() -> cluster.proxy(RULES))
                .hasMessageContaining("time zone")
                .hasMessageContaining("-05:45");
    }

    @Test
    void aServerIsListedOnceAndAsWhatItIs() {
        assertThatThrownBy(() -> cluster.proxy(replace(RULES, "127.0.0.1:${DB1_PORT}", "localhost:${DB0_PORT}")))
                .hasMessageContaining("also listed under another name");
        assertThatThrownBy(() -> cluster.proxy(replace(RULES, "${DB1_PORT}", "${REPLICA_PORT}")))
                .hasMessageContaining("not a primary");
        cluster.proxy(RULES).close();
        cluster.db1().execute("UPDATE _shardline.server SET format = 2");
        assertThatThrownBy(() -> cluster.proxy(RULES)).hasMessageContaining("needs a newer Shardline");
    }

    @Test
    void aPromotedReplicaIsTheSameServer() throws SQLException {
        DatabaseServer replica = cluster.replica();
        TestProxy proxy = cluster.proxy(RULES);
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3), (4), (5), (6)");
        replica.awaitCaughtUp(cluster.db0());
        cluster.db0().kill();
        replica.stopReplication();
        cluster.setGlobal(replica, "read_only", "0");

        accept(proxy, replace(RULES, "${DB0_PORT}", "${REPLICA_PORT}"));
        assertThat(column(proxy, "SELECT id FROM t")).hasSize(6);
    }
}
