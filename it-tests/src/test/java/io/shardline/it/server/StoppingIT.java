package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import java.io.EOFException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Statements and proxies that are told to stop. */
class StoppingIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aQueryTimeoutStopsTheShardsAndUndoesTheStatement() throws SQLException {
        TestProxy proxy =
                Items.start(cluster, Items.RULES.replace("access: admin", "access: admin, query-timeout: 1s"));
        try (Connection limited = Driver.MARIADB.connect(proxy.port(), TestCluster.OPS, "shop");
                Connection other = proxy.connect()) {
            Sql.execute(other, "BEGIN", "UPDATE items SET amount = 5 WHERE id = 3");

            assertThat(Sql.error(limited, "UPDATE items SET amount = 0").getErrorCode())
                    .isEqualTo(3024);

            assertThat(Items.running(cluster.db1(), "amount = 0")).isEmpty();
            assertThat(Sql.column(other, "SELECT amount FROM items WHERE id < 3 FOR UPDATE NOWAIT"))
                    .containsOnly("10");
        }
    }

    @Test
    void aMergeStopsWhereShardsGiveDifferentColumns() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        try (Connection connection = proxy.connect()) {
            for (String change : List.of("ADD extra INT AFTER id", "DROP amount")) {
                cluster.db1().execute("ALTER TABLE shop_2.items " + change);

                assertThat(Sql.error(connection, "SELECT * FROM items").getErrorCode())
                        .isEqualTo(9021);
            }
        }
    }

    @Test
    void aTerminatedProxyClosesIdleClientsAndLetsTransactionsFinish() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        Future<TestProxy> stopped;
        try (WireClient idle = new WireClient(proxy.port(), TestCluster.APP, "shop");
                Connection working = proxy.connect()) {
            Sql.execute(working, "BEGIN", "UPDATE items SET amount = 1 WHERE id = 0");
            stopped = Items.inBackground(() -> {
                proxy.terminate();
                return proxy;
            });

            assertThatThrownBy(idle::readPacket).isInstanceOf(EOFException.class);
            assertThatThrownBy(() -> proxy.http("/readyz")).hasMessageContaining("503");
            Sql.execute(working, "UPDATE items SET amount = 1 WHERE id = 2", "COMMIT");
            stopped.get();
        }
        assertThat(cluster.db0().column("SELECT amount FROM shop_0.items WHERE id = 0"))
                .containsExactly("1");
        assertThat(cluster.db1().column("SELECT amount FROM shop_2.items WHERE id = 2"))
                .containsExactly("1");
    }
}
