package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Keys 0, 4, 8... lie on s0, which has the replica. Rows that only the replica holds show who answered a read. */
class ReplicaReadsIT {
    private static final String TABLES = """
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              notes: {layout: by-id, key: id}
            """;
    private static final String REPLICA = "replica";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private TestProxy proxy;

    private static String rules(String db0Settings) {
        return TestRules.fourShardsWithReplica(TABLES).replace("db0: {", "db0: {" + db0Settings + ", ");
    }

    private static String rules() {
        return rules("max-lag: 1m");
    }

    @BeforeEach
    void start() throws SQLException {
        proxy = cluster.proxy(rules());
        proxy.execute(
                "CREATE TABLE notes (id INT, note VARCHAR(20), PRIMARY KEY (id, note))",
                "CREATE TABLE parents (id INT PRIMARY KEY)",
                "CREATE TABLE children (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES parents (id) ON DELETE CASCADE)",
                "INSERT INTO parents VALUES (1)",
                "INSERT INTO children VALUES (1)");
        cluster.replica().awaitCaughtUp(cluster.db0());
        cluster.replica()
                .execute("SET sql_log_bin = 0", "INSERT INTO shop_0.notes VALUES (0, 'replica'), (4, 'replica')");
        awaitReplica(proxy, 0);
    }

    private static String select(int key) {
        return "SELECT note FROM notes WHERE id = " + key;
    }

    /** On a new connection each time, as from an application's pool. */
    private static List<String> read(TestProxy through, String query) throws SQLException {
        try (Connection connection = through.connect()) {
            return Sql.column(connection, query);
        }
    }

    private static void awaitReplica(TestProxy through, int key) {
        Wait.until("the replica answers", () -> read(through, select(key)).contains(REPLICA));
    }

    private void awaitOutOfRotation() {
        Wait.until("the replica is out", () -> proxy.metric("shardline_replica_in_rotation") == 0);
    }

    /** Until the connection closes, replication runs but applies nothing. */
    private Connection holdReplicaBack() throws SQLException {
        Connection lock = cluster.replica().connect();
        Sql.execute(lock, "FLUSH TABLES WITH READ LOCK");
        return lock;
    }

    @Test
    void withReplicationStoppedAWriteIsReadOnAnyConnectionAndProxyHoweverLongItTakes() throws Exception {
        cluster.replica().stopReplication();
        proxy.execute("INSERT INTO notes VALUES (0, 'one')");
        assertThat(read(proxy, select(0))).containsExactly("one");

        TestProxy other = cluster.proxy(rules());
        other.execute("INSERT INTO notes VALUES (4, 'two')");
        for (long end = System.nanoTime() + 5_000_000_000L; System.nanoTime() < end; Thread.sleep(100)) {
            assertThat(read(other, select(0))).containsExactly("one");
            assertThat(read(proxy, select(4))).containsExactly("two");
        }
        assertThat(proxy.metric("shardline_replica_in_rotation")).isZero();
        assertThat(proxy.metric("shardline_replica_lag_seconds")).isGreaterThan(1);

        cluster.replica().startReplication();
        awaitReplica(proxy, 4);
        awaitReplica(other, 0);
    }

    @Test
    void aLaggingReplicaServesOnlyTheReadsThatNoPendingWriteAffects() throws Exception {
        try (Connection unused = holdReplicaBack()) {
            proxy.execute("INSERT INTO notes VALUES (0, 'new')");
            assertThat(read(proxy, select(0))).containsExactly("new");
            assertThat(read(proxy, "SELECT note FROM notes")).containsExactly("new");
            assertThat(proxy.metric("shardline_pinned_reads_total", "shard=s0")).isGreaterThanOrEqualTo(2);
            awaitReplica(proxy, 4);
            assertThat(read(proxy, "/* shardline: reads=eventual */ " + select(0)))
                    .containsExactly(REPLICA);

            proxy.rules().write(rules("max-lag: 2m"));
            Wait.until("the edit applies", () -> proxy.metric("shardline_rules_version") > 1);
            assertThat(read(proxy, select(0))).containsExactly("new");
            awaitReplica(proxy, 4);

            proxy.execute("DELETE FROM parents");
            assertThat(read(proxy, "SELECT id FROM children")).isEmpty();
        }
        awaitReplica(proxy, 0);
        try (Connection unused = holdReplicaBack()) {
            proxy.execute("ALTER TABLE notes ADD COLUMN extra INT");
            assertThat(read(proxy, "SELECT extra FROM notes WHERE id = 4")).isEmpty();
        }
        awaitReplica(proxy, 0);
    }

    @Test
    void theWritesOfAProxyWithoutReplicasAreSeenFromItsFirst() throws Exception {
        try (Connection unused = holdReplicaBack()) {
            TestProxy other = cluster.proxy(TestRules.fourShards(TABLES));
            other.execute("INSERT INTO notes VALUES (0, 'new')");
            assertThat(read(proxy, select(0))).containsExactly("new");
            assertThat(read(proxy, "/* shardline: reads=pinned */ " + select(0)))
                    .containsExactly(REPLICA);

            other.close();
            Wait.until("the other proxy has left the roster", () -> proxiesListed() == 1);
            for (int i = 0; i < 10; i++, Thread.sleep(60)) {
                assertThat(read(proxy, select(0))).containsExactly("new");
            }
        }
        awaitReplica(proxy, 0);
    }

    private int proxiesListed() {
        return cluster.db0().column("SELECT id FROM _shardline.proxies_v1").size();
    }

    @Test
    void concurrentClientsOfTwoProxiesNeverReadStaleAndStillUseTheReplica() throws Exception {
        TestProxy other = cluster.proxy(rules());
        awaitReplica(other, 0);
        double before = proxy.metric("shardline_queries_total", "role=replica");
        List<Callable<Void>> clients = new ArrayList<>();
        for (int client = 0; client < 3; client++) {
            int key = 8 + 4 * client;
            TestProxy writer = client == 0 ? proxy : other;
            clients.add(() -> {
                try (Connection writes = writer.connect();
                        Connection reads = proxy.connect()) {
                    for (int i = 1; i <= 150; i++) {
                        Sql.execute(writes, "INSERT INTO notes VALUES (" + key + ", '" + i + "')");
                        assertThat(Sql.column(reads, select(key))).hasSize(i);
                    }
                }
                return null;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Void> client : threads.invokeAll(clients)) {
                client.get();
            }
        } finally {
            threads.shutdown();
        }
        assertThat(proxy.metric("shardline_queries_total", "role=replica")).isGreaterThan(before);
    }

    @Test
    void transactionsLockingReadsAndThePrimaryModeUseThePrimary() throws SQLException {
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.column(connection, select(0) + " FOR UPDATE")).isEmpty();
            assertThat(Sql.column(connection, select(0) + " LOCK IN SHARE MODE"))
                    .isEmpty();
            assertThat(Sql.column(connection, "/* shardline: reads=primary */ " + select(0)))
                    .isEmpty();
            Sql.execute(connection, "BEGIN");
            assertThat(Sql.column(connection, select(0))).isEmpty();
            Sql.execute(connection, "COMMIT", "SET autocommit = 0");
            assertThat(Sql.column(connection, select(0))).isEmpty();
        }
    }

    @Test
    void weightsAndThePinWindowFollowTheRules() throws SQLException {
        proxy.rules().write(rules("primary-weight: 3"));
        Wait.until("the primary takes reads", () -> read(proxy, select(0)).isEmpty());
        int byReplica = 0;
        try (Connection connection = proxy.connect()) {
            for (int i = 0; i < 1000; i++) {
                byReplica += Sql.column(connection, select(0)).size();
            }
        }
        assertThat(byReplica).isBetween(170, 330);

        double version = proxy.metric("shardline_rules_version");
        proxy.rules().write(rules("pin-window: 1h"));
        Wait.until("the edit applies", () -> proxy.metric("shardline_rules_version") > version);
        proxy.execute("INSERT INTO notes VALUES (0, 'new')");
        Wait.until(
                "the replica is known to have the row",
                () -> read(proxy, "/* shardline: reads=eventual */ " + select(0))
                                .size()
                        == 2);
        Wait.until("it has no lag", () -> proxy.metric("shardline_replica_lag_seconds") == 0);
        assertThat(read(proxy, select(0))).containsExactly("new");
    }

    @Test
    void aReplicaThatLagsFiltersOrDiesLeavesAndComesBack() throws Exception {
        proxy.rules().write(rules("max-lag: 500ms"));
        try (Connection unused = holdReplicaBack()) {
            proxy.execute("INSERT INTO notes VALUES (8, 'new')");
            awaitOutOfRotation();
            assertThat(read(proxy, "/* shardline: reads=eventual */ " + select(0)))
                    .isEmpty();
        }
        awaitReplica(proxy, 0);

        try {
            ignoreOnReplica("shop_0.notes");
            proxy.execute("INSERT INTO notes VALUES (0, 'filtered')");
            for (int i = 0; i < 30; i++, Thread.sleep(20)) {
                assertThat(read(proxy, select(0))).containsExactly("filtered");
            }
        } finally {
            ignoreOnReplica("");
        }
        awaitReplica(proxy, 4);

        cluster.replica().kill();
        assertThat(read(proxy, select(4))).isEmpty();
        awaitOutOfRotation();
        cluster.replica().start();
        cluster.replica().startReplication();
        awaitReplica(proxy, 4);
    }

    @Test
    void aReadThatIsWaitingOnAFrozenReplicaIsAnsweredByThePrimary() throws SQLException {
        try (Connection connection = proxy.connect()) {
            cluster.replica().freeze();
            assertThat(Sql.column(connection, select(0))).isEmpty();
        }
        assertThat(proxy.metric("shardline_replica_in_rotation")).isZero();
        cluster.replica().start();
        awaitReplica(proxy, 0);
    }

    @Test
    void aReplicaInAnotherTimeZoneTakesNoReads() throws SQLException {
        String zone = cluster.replica().column("SELECT @@global.time_zone").get(0);
        cluster.setGlobal(cluster.replica(), "time_zone", "'+08:17'");
        awaitOutOfRotation();
        assertThat(read(proxy, select(0))).isEmpty();
        cluster.replica().execute("SET GLOBAL time_zone = '" + zone + "'");
        awaitReplica(proxy, 0);
    }

    private void ignoreOnReplica(String table) {
        DatabaseServer replica = cluster.replica();
        replica.stopReplication();
        awaitOutOfRotation();
        replica.execute(
                switch (replica.product()) {
                    case MARIADB -> "SET GLOBAL replicate_ignore_table = '" + table + "'";
                    case MYSQL -> "CHANGE REPLICATION FILTER REPLICATE_IGNORE_TABLE = (" + table + ")";
                });
        replica.startReplication();
    }

    @Test
    void aReplicaOfAnotherServerNeverEntersRotationEvenUnderTheSameServerId() throws Exception {
        cluster.setGlobal(
                cluster.db1(),
                "server_id",
                cluster.db0().column("SELECT @@server_id").get(0));
        String underWrongServer = TestRules.fourShards(TABLES)
                .replace("${DB1_PORT}\", replicas: []", "${DB1_PORT}\", replicas: [\"127.0.0.1:${REPLICA_PORT}\"]");
        proxy.close();
        proxy = cluster.proxy(underWrongServer);
        proxy.execute("INSERT INTO notes VALUES (2, 'on db1')");
        // Puts the replica's position far ahead of db1's.
        proxy.execute(IntStream.range(0, 50)
                .mapToObj(i -> "INSERT INTO notes VALUES (8, '" + i + "')")
                .toArray(String[]::new));
        assertThat(proxy.http("/metrics")).contains("shardline_replica_in_rotation{server=\"db1\"");
        for (int i = 0; i < 30; i++, Thread.sleep(20)) {
            assertThat(read(proxy, select(2))).containsExactly("on db1");
            assertThat(proxy.metric("shardline_replica_in_rotation", "server=db1"))
                    .isZero();
        }
    }

    @Test
    void anEvictedProxyRegistersAgainAndACrashedOneIsEvicted() throws SQLException {
        cluster.db0().execute("UPDATE _shardline.proxies_v1 SET id = 'crashed'");
        Wait.until("the proxy is listed again", () -> proxiesListed() == 2);
        proxy.execute("INSERT INTO notes VALUES (0, 'new')");
        Wait.until("the silent one is gone", () -> proxiesListed() == 1);
        assertThat(cluster.db0().column("SELECT id FROM _shardline.proxies_v1")).doesNotContain("crashed");
        awaitReplica(proxy, 0);
    }
}
