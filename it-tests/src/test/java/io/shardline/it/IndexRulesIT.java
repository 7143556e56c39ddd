package io.shardline.it;

import static io.shardline.it.RuleEdits.TABLE_UNUSABLE;
import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.column;
import static io.shardline.it.RuleEdits.error;
import static io.shardline.it.RuleEdits.reject;
import static io.shardline.it.RuleEdits.replace;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A global index is recorded as complete only while every proxy that can write its table keeps it up. */
class IndexRulesIT {
    private static final String CREATE = "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void indexesFollowTheDefinition() throws SQLException {
        TestProxy proxy = cluster.proxy(rules(", indexes: [a]"));
        TestProxy other = cluster.proxy(proxy.rules());
        proxy.execute(CREATE);
        assertComplete("a");
        other.execute("ALTER TABLE t ADD UNIQUE KEY one_b (b)");
        assertComplete("a", "b");

        proxy.execute("INSERT INTO t VALUES (1, 1, 1)");
        other.execute("DROP INDEX one_b ON t");
        assertComplete("a");
        assertThat(error(proxy, "ALTER TABLE t ADD UNIQUE (b)").getMessage()).contains("shardline reshard run");
        proxy.execute("DROP TABLE t");
        assertComplete();
    }

    @Test
    void addingAUniqueKeyFailsIfARowSlipsIn() throws Exception {
        TestProxy proxy = cluster.proxy(rules(""));
        proxy.execute(CREATE);
        FutureTask<SQLException> alter = new FutureTask<>(() -> error(proxy, "ALTER TABLE t ADD UNIQUE (a)"));
        try (Connection slowProxy = cluster.db1().connect()) {
            Sql.execute(slowProxy, "DO GET_LOCK('slow', 0)", "INSERT INTO _shardline.readers VALUES ('slow', 0)");
            new Thread(alter).start();
            Wait.until(
                    "the table is fenced",
                    () -> Sql.value(slowProxy, "SELECT COUNT(fenced_until) FROM _shardline.placements")
                            .equals("1"));
            Sql.execute(slowProxy, "INSERT INTO shop_2.t VALUES (1, 1, 1)");
        }
        assertThat(alter.get(30, TimeUnit.SECONDS).getMessage()).contains("DROP INDEX");
        assertComplete();
        proxy.execute("DROP INDEX a ON t", "INSERT INTO t VALUES (2, 1, 1)");
    }

    @Test
    void onlyAnEmptyTableGetsANewIndex() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(rules("")));
        proxy.execute(CREATE);
        accept(proxy, rules(", indexes: [a]"));
        assertComplete("a");
        accept(proxy, replace(rules(", indexes: [a]"), "[s0, s2]", "[s1, s3]"));
        assertComplete("a");
        accept(proxy, rules(", indexes: [a]"));

        proxy.execute("INSERT INTO t VALUES (1, 2, 3)");
        assertThat(reject(proxy, rules(", indexes: [a, typo]"))).contains("typo");
        accept(proxy, rules(", indexes: [b]"));
        assertComplete();
        assertThat(column(proxy, "SELECT id FROM t WHERE b = 3")).containsExactly("1");
        proxy.execute("TRUNCATE t");
        assertComplete("b");
    }

    @Test
    void aTrustedKeyStaysTrustedOnceThereAreRows() throws SQLException {
        TestProxy proxy = cluster.proxy(cluster.rulesInEtcd(rules("")));
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY, a INT UNIQUE)", "INSERT INTO t VALUES (1, 1)");
        assertComplete("a");
        accept(proxy, rules(", trusted: [a]"));
        assertComplete();
        assertThat(reject(proxy, rules(""))).contains("keep the key under 'trusted'");
        proxy.execute("INSERT INTO t VALUES (2, 2)");
    }

    @Test
    void aProxyThatWouldNotKeepAnIndexUpCannotWriteItsTable() throws SQLException {
        TestProxy proxy = cluster.proxy(rules(""));
        TestProxy stale = cluster.proxy(rules(""));
        proxy.execute(CREATE);
        accept(proxy, rules(", indexes: [a]"));
        assertThat(error(stale, "INSERT INTO t VALUES (1, 1, 1)").getErrorCode())
                .isEqualTo(TABLE_UNUSABLE);
        assertThatThrownBy(() -> cluster.proxy(rules(""))).hasMessageContaining("would not keep up");
        accept(stale, rules("") + "# nothing to do with it\n");
        assertComplete("a");
    }

    /** Each server has the record, and one entry table, of exactly these indexes. */
    private void assertComplete(String... columns) {
        for (var server : List.of(cluster.db0(), cluster.db1())) {
            assertThat(server.column("SELECT column_names FROM _shardline.indexes"))
                    .containsExactlyInAnyOrder(columns);
            assertThat(server.column(
                            "SELECT table_name FROM information_schema.tables WHERE table_name LIKE '\\_shardline%'"))
                    .containsExactlyInAnyOrderElementsOf(server.column("SELECT name FROM _shardline.indexes"));
        }
    }

    private static String rules(String keys) {
        return TestRules.fourShards(
                "layouts:\n  l: {function: mod, shards: [s0, s2]}\ntables:\n  t: {layout: l, key: id" + keys + "}\n");
    }
}
