package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The short cuts of a read through a global index change no answer. */
class IndexLookupIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aLookupInAGlobalIndexLeavesTheSessionsHistoryToItsQuery() throws SQLException {
        TestProxy proxy = cluster.proxy(Items.RULES);
        proxy.execute(
                "CREATE TABLE items (id INT PRIMARY KEY, code INT UNIQUE)",
                "INSERT INTO items VALUES (1, 10), (2, 20), (3, 30)");
        try (Connection connection = proxy.connect()) {
            for (int id = 1; id <= 3; id++) {
                Sql.rows(connection, "SELECT id FROM items");
                assertThat(Sql.lines(connection, "SELECT id, FOUND_ROWS() FROM items WHERE code = " + 10 * id))
                        .containsExactly(id + "|3");
                assertThat(Sql.rows(connection, "SELECT id FROM items WHERE code = " + id))
                        .isEmpty();
                assertThat(Sql.value(connection, "SELECT FOUND_ROWS()")).isEqualTo("0");
            }
        }
    }

    @Test
    void onOneServerAReadFindsAValueThatMovesBetweenItsLookupAndItsRow() throws Exception {
        TestProxy proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  on-db0: {function: mod, shards: [s0, s1], tables-per-shard: 2}
                tables:
                  t: {layout: on-db0, key: id, indexes: [code]}
                """));
        proxy.execute("CREATE TABLE t (id INT PRIMARY KEY, code INT)", "INSERT INTO t VALUES (0, 7), (1, NULL)");
        try (Connection direct = cluster.db0().connect();
                Connection reader = proxy.connect();
                Connection mover = proxy.connect()) {
            Sql.execute(mover, "BEGIN", "UPDATE t SET code = NULL WHERE id = 0", "UPDATE t SET code = 7 WHERE id = 1");
            // The lock queues behind the mover, and the reader behind the lock, with its entry in hand.
            Future<Long> lock = Items.inBackground(() -> Sql.update(direct, "LOCK TABLES shop_0.t_0 WRITE"));
            awaitWaiting(1);
            Future<List<String>> read = Items.inBackground(() -> Sql.column(reader, "SELECT id FROM t WHERE code = 7"));
            awaitWaiting(2);
            Sql.execute(mover, "COMMIT");
            lock.get();
            Sql.execute(direct, "UNLOCK TABLES");

            assertThat(read.get()).containsExactly("0");
        }
    }

    private void awaitWaiting(int statements) {
        Wait.until(
                statements + " statements wait",
                () -> cluster.db0()
                                .column(
                                        "SELECT id FROM information_schema.processlist WHERE state = 'Waiting for table metadata lock'")
                                .size()
                        == statements);
    }
}
