package io.shardline.it;

import static io.shardline.it.RuleEdits.accept;
import static io.shardline.it.RuleEdits.column;
import static io.shardline.it.RuleEdits.error;
import static io.shardline.it.RuleEdits.submit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The proxy uses whichever node of a server is writable, and writes to none while that is in doubt. */
class PromotionIT {
    private static final String TABLES = """
            layouts:
              l: {function: mod, shards: [s0, s2]}
            tables:
              t: {layout: l, key: id, reads: primary}
            """;
    private static final String RULES = TestRules.fourShardsWithReplica(TABLES);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private TestProxy proxy;
    private DatabaseServer replica;

    @BeforeEach
    void load() throws SQLException {
        replica = cluster.replica();
        proxy = cluster.proxy(RULES);
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (2)");
        replica.awaitCaughtUp(cluster.db0());
    }

    @Test
    void aWriteIsHeldThroughASwitchover() throws Exception {
        cluster.db0().execute("SET GLOBAL read_only = ON");
        Wait.until("the proxy has noticed", () -> proxy.metric("shardline_primary_up", "server=db0") == 0);
        assertThat(column(proxy, "SELECT id FROM t WHERE id = 2")).containsExactly("2");
        try (Connection connection = proxy.connect()) {
            FutureTask<Long> write = new FutureTask<>(() -> Sql.update(connection, "INSERT INTO t VALUES (4)"));
            new Thread(write).start();
            proxy.execute("INSERT INTO t VALUES (1)");
            promoteReplica();
            assertThat(write.get(30, TimeUnit.SECONDS)).isOne();
        }
        assertThat(replica.column("SELECT id FROM shop_0.t")).containsExactly("2", "4");
        assertThat(cluster.db0().column("SELECT id FROM shop_0.t")).containsExactly("2");
        assertThat(proxy.metric("shardline_promotions_total", "server=db0")).isOne();

        accept(proxy, RULES + "# an edit does not undo the promotion\n");
        proxy.execute("ALTER TABLE t ADD note INT", "INSERT INTO t VALUES (6, 6)");
        assertThat(column(cluster.proxy(RULES), "SELECT note FROM t WHERE id = 6"))
                .containsExactly("6");
    }

    @Test
    void anOldPrimaryThatComesBackWritableStopsWritesUntilItIsDemoted() throws SQLException {
        cluster.db0().kill();
        promoteReplica();
        Wait.until("the promotion is followed", () -> proxy.metric("shardline_promotions_total", "server=db0") == 1);
        proxy.execute("INSERT INTO t VALUES (4)");

        cluster.db0().start();
        Wait.until("the proxy has noticed", () -> proxy.metric("shardline_primary_up", "server=db0") == 0);
        assertThat(error(proxy, "INSERT INTO t VALUES (6)").getMessage())
                .contains("more than one of its nodes is writable");
        assertThat(column(proxy, "SELECT id FROM t WHERE id = 4")).containsExactly("4");
        proxy.execute("INSERT INTO t VALUES (1)");
        TestProxy later = cluster.proxy(RULES);
        assertThatThrownBy(() -> column(later, "SELECT id FROM t WHERE id = 4")).hasMessageContaining("more than one");

        cluster.db0().execute("SET GLOBAL read_only = ON");
        proxy.execute("INSERT INTO t VALUES (6)");
        assertThat(column(later, "SELECT id FROM t WHERE id IN (4, 6)")).containsExactly("4", "6");
    }

    @Test
    void aWritableReplicaIsNeitherAddedNorTakenForThePrimary() throws SQLException {
        accept(proxy, TestRules.fourShards(TABLES));
        replica.execute("SET GLOBAL read_only = OFF");
        assertThat(submit(proxy, RULES)).isFalse();
        String swapped = RULES.replace("DB0_PORT", "X")
                .replace("REPLICA_PORT", "DB0_PORT")
                .replace("{X}", "{REPLICA_PORT}");
        String replaced = TestRules.fourShards(TABLES).replace("DB0_PORT", "REPLICA_PORT");
        for (String rules : List.of(swapped, replaced)) {
            assertThat(submit(proxy, rules)).isFalse();
            assertThatThrownBy(() -> cluster.proxy(rules)).hasMessageContaining("is a replica");
        }
        proxy.execute("INSERT INTO t VALUES (4)");
        replica.awaitCaughtUp(cluster.db0());
        replica.stopReplication();
        assertThat(submit(proxy, replaced + "# now a stale copy\n")).isFalse();
    }

    @Test
    void aFrozenServerFailsOnlyTheStatementsThatNeedIt() throws SQLException {
        proxy.execute("INSERT INTO t VALUES (1)");
        cluster.db1().freeze();
        assertThat(error(proxy, "SELECT id FROM t").getMessage()).contains("db1");
        assertThat(error(proxy, "SELECT id FROM t WHERE id = 1").getMessage()).contains("does not answer");
        proxy.execute("INSERT INTO t VALUES (4)");
        cluster.db1().start();
        Wait.until("it is used again", () -> column(proxy, "SELECT id FROM t").size() == 3);
    }

    private void promoteReplica() {
        replica.stopReplication();
        replica.execute("SET GLOBAL read_only = OFF");
    }
}
