package io.shardline.it.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolsIT {
    private static final String BACKEND_ID = "SELECT id FROM backend";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @BeforeEach
    void createAViewOfTheBackendConnection() {
        // In a view of the shard itself, the proxy would give the client's id.
        cluster.db0()
                .execute(
                        "CREATE SCHEMA shop_0",
                        "CREATE SCHEMA aside",
                        "CREATE VIEW aside.backend AS SELECT CONNECTION_ID() AS id",
                        "CREATE VIEW shop_0.backend AS SELECT id FROM aside.backend");
    }

    static double connections(TestProxy proxy) {
        return proxy.metric("shardline_pool_connections");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void manyClientsShareFewConnections(int size) throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: " + size + ", wait-timeout: 30s}"));
        Set<String> threads = ConcurrentHashMap.newKeySet();
        List<Future<Integer>> clients = new ArrayList<>();
        for (int client = 0; client < 12; client++) {
            int own = client;
            clients.add(Items.inBackground(() -> {
                try (Connection connection = proxy.connect()) {
                    Sql.execute(connection, "SET @own = " + own);
                    for (int round = 0; round < 15; round++) {
                        Sql.update(connection, "UPDATE items SET amount = amount + 1 WHERE id IN (1, 2)");
                        assertThat(Sql.lines(connection, "SELECT id, @own FROM items WHERE id < 4 ORDER BY id"))
                                .containsExactly("0|" + own, "1|" + own, "2|" + own, "3|" + own);
                        threads.add(Sql.value(connection, BACKEND_ID));
                    }
                }
                return own;
            }));
        }
        for (Future<Integer> client : clients) {
            client.get();
        }

        assertThat(threads.size()).isBetween(1, size);
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.column(connection, "SELECT amount FROM items WHERE id IN (1, 2)"))
                    .containsExactly("190", "190");
        }
    }

    @Test
    void aStatementWaitsForAConnectionUpToTheTimeout() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1, wait-timeout: 1s}"));
        try (Connection holder = proxy.connect();
                Connection waiter = proxy.connect()) {
            Sql.execute(holder, "BEGIN", "UPDATE items SET amount = 1 WHERE id = 0");

            assertThat(Sql.error(waiter, "SELECT amount FROM items WHERE id = 0")
                            .getMessage())
                    .contains("No connection to server db0");
            assertThat(Sql.value(waiter, "SELECT amount FROM items WHERE id = 2"))
                    .isEqualTo("10");

            Future<String> queued =
                    Items.inBackground(() -> Sql.value(waiter, "SELECT amount FROM items WHERE id = 0"));
            Wait.until("it waits", () -> proxy.metric("shardline_pool_waiting", "server=db0") == 1);
            Sql.execute(holder, "COMMIT");
            assertThat(queued.get()).isEqualTo("1");
        }
    }

    @Test
    void statementsQueueWhenTheServerTakesNoMoreConnections() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {wait-timeout: 30s}"));
        // The limit is put back over a connection that is already open, since a full server may refuse a new one.
        try (Connection admin = cluster.db1().connect()) {
            String limit = Sql.value(admin, "SELECT @@global.max_connections");
            int used = Sql.column(admin, "SELECT id FROM information_schema.processlist")
                    .size();
            Sql.execute(admin, "SET GLOBAL max_connections = " + Math.max(10, used + 2));
            try {
                assertSlowClientsAreAllServed(proxy);
            } finally {
                Sql.execute(admin, "SET GLOBAL max_connections = " + limit);
            }
        }
    }

    private static void assertSlowClientsAreAllServed(TestProxy proxy) throws Exception {
        List<Future<String>> clients = new ArrayList<>();
        for (int client = 0; client < 20; client++) {
            clients.add(Items.inBackground(() -> {
                try (Connection connection = proxy.connect()) {
                    return Sql.value(connection, "SELECT amount + SLEEP(0.3) FROM items WHERE id = 2");
                }
            }));
        }

        for (Future<String> client : clients) {
            assertThat(client.get()).isEqualTo("10");
        }
    }

    @Test
    void aWaitingStatementCanBeKilled() throws Exception {
        TestProxy proxy = Items.start(cluster, Items.rulesWith("pool: {size: 1, wait-timeout: 10m}"));
        try (Connection holder = proxy.connect();
                Connection waiter = proxy.connect()) {
            String id = Sql.value(waiter, "SELECT CONNECTION_ID()");
            Sql.execute(holder, "BEGIN", "UPDATE items SET amount = 1 WHERE id = 0");
            Future<SQLException> queued = Items.inBackground(() -> Sql.error(waiter, "DELETE FROM items WHERE id = 1"));
            Wait.until("it waits", () -> proxy.metric("shardline_pool_waiting") == 1);

            Sql.execute(holder, "KILL QUERY " + id);

            assertThat(queued.get().getErrorCode()).isEqualTo(1317);
        }
    }

    @Test
    void driversConnectWhileTheDefaultShardsServerIsDown() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        cluster.db0().kill();

        for (Driver driver : Driver.values()) {
            try (Connection connection = proxy.connect(driver)) {
                assertThat(Sql.value(connection, "SELECT amount FROM items WHERE id = 2"))
                        .isEqualTo("10");
            }
        }
    }

    @Test
    void idleConnectionsAreRetiredBeforeTheServerWouldDropThem() throws SQLException {
        cluster.setGlobal(cluster.db0(), "wait_timeout", "2");
        cluster.setGlobal(cluster.db1(), "wait_timeout", "2");
        TestProxy proxy = Items.start(cluster, Items.RULES);
        String thread;
        try (Connection connection = proxy.connect()) {
            thread = Sql.value(connection, BACKEND_ID);
        }

        List<String> idleSeconds = new ArrayList<>();
        Wait.until(
                "it is closed",
                () -> !idleSeconds.addAll(
                        cluster.db0().column("SELECT time FROM information_schema.processlist WHERE id = " + thread)));

        assertThat(idleSeconds).isNotEmpty().isSubsetOf("0", "1");
        Wait.until("the pools are empty", () -> connections(proxy) == 0);
    }

    @Test
    void aDeadServerFailsOnlyItsOwnStatementsAndComesBack() throws SQLException {
        TestProxy proxy = Items.start(cluster, Items.RULES);
        try (Connection connection = proxy.connect()) {
            cluster.db1().kill();

            assertThat(Sql.error(connection, "SELECT COUNT(*) FROM items").getMessage())
                    .contains("server db1");
            assertThat(Sql.value(connection, "SELECT amount FROM items WHERE id = 1"))
                    .isEqualTo("10");

            assertThat(proxy.metric("shardline_query_errors_total", "shard=s2")).isPositive();
            cluster.db1().start();
            assertThat(Sql.value(connection, "SELECT COUNT(*) FROM items")).isEqualTo("8");
        }
    }
}
