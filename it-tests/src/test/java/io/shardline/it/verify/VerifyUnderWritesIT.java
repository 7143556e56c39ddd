package io.shardline.it.verify;

import static io.shardline.it.verify.Verified.numbers;
import static io.shardline.it.verify.Verified.url;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.catalog.Endpoint;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.local.DatabaseServer;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import io.shardline.migration.verify.Algorithm;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Level;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.Settle;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Difference;
import io.shardline.migration.verify.report.Difference.Kind;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.run.DatabaseUrl;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Rows that change while they are compared. The hook makes the changes, so that their timing is fixed. */
class VerifyUnderWritesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private final TwoSchemas sides = new TwoSchemas(cluster);

    @BeforeEach
    void createTable() {
        sides.create();
        sides.both(
                "CREATE TABLE t (id INT PRIMARY KEY, hits INT, v INT)",
                "INSERT INTO t SELECT n, 0, 0 FROM " + numbers(50));
    }

    private Outcome verify(Settle hook) throws SQLException, InterruptedException {
        return verify(hook, Options.DEFAULT_OVERTIME);
    }

    private Outcome verify(Settle hook, Duration overtime) throws SQLException, InterruptedException {
        Options options = new Options(
                Level.CHECKSUM,
                Algorithm.SHA256,
                1,
                OptionalDouble.empty(),
                4,
                Duration.ofMillis(200),
                overtime,
                hook,
                100);
        Map<String, List<Endpoint>> nodes = Map.of("db0", endpoint(cluster.db0()), "db1", endpoint(cluster.db1()));
        try (ServerPools servers = new ServerPools(nodes, ConnectionGuard.NONE)) {
            Comparison comparison = Comparison.of(
                    Dataset.read(servers, "t", List.of(new Part("db0", "a", "t"))),
                    Dataset.read(servers, "t", List.of(new Part("db1", "b", "t"))));
            return new Verifier(servers, options)
                    .verify(comparison, Repair.NONE)
                    .get(0);
        }
    }

    private static List<Endpoint> endpoint(DatabaseServer server) {
        return List.of(DatabaseUrl.parse(url(server, "any"), "source", Map.of()).endpoint());
    }

    private static List<String> keys(Outcome outcome, Kind kind) {
        return outcome.found().examples().stream()
                .filter(row -> row.kind() == kind)
                .map(Difference::key)
                .toList();
    }

    @Test
    void rowsThatArriveLateAreNoDifference() throws SQLException, InterruptedException {
        String[] changes = {
            "UPDATE t SET v = 1 WHERE id = 1", "DELETE FROM t WHERE id = 2", "REPLACE INTO t VALUES (99, 0, 0)"
        };
        sides.source(changes);
        sides.target("UPDATE t SET v = 7 WHERE id = 3");

        Outcome outcome = verify(() -> sides.target(changes));

        assertThat(outcome.found().examples()).extracting(Difference::key).containsExactly("id=3");
    }

    @Test
    void aRowThatNeverRestsIsJudgedByWhatStandsStill() throws SQLException, InterruptedException {
        sides.source("UPDATE t SET hits = 5 WHERE id <= 3");
        sides.target("UPDATE t SET v = 7 WHERE id = 2");

        // Row 1 trails its source, row 2 does too and is wrong besides, and row 3 is no longer fed.
        Outcome outcome = verify(
                () -> {
                    sides.source("UPDATE t SET hits = hits + 1 WHERE id <= 3");
                    sides.target("UPDATE t SET hits = hits + 1 WHERE id <= 2");
                },
                Duration.ZERO);

        assertThat(keys(outcome, Kind.UNSETTLED)).containsExactly("id=1");
        assertThat(keys(outcome, Kind.CHANGED)).containsExactly("id=2", "id=3");
    }

    @Test
    void aBusyRowIsWrongIfItTakesValuesThatItsSourceNeverHad() throws SQLException, InterruptedException {
        sides.target("UPDATE t SET hits = 100000 WHERE id = 2");
        AtomicInteger calls = new AtomicInteger();

        Outcome outcome = verify(() -> {
            if (calls.incrementAndGet() % 3 == 0) {
                sides.both("UPDATE t SET hits = hits + 1 WHERE id = 2");
            }
        });

        assertThat(keys(outcome, Kind.CHANGED)).containsExactly("id=2");
    }

    @Test
    void aRowThatCannotBeJudgedIsNotCalledEqual() throws SQLException, InterruptedException {
        sides.source("UPDATE t SET hits = 5 WHERE id = 1");

        Outcome outcome = verify(() -> sides.both("UPDATE t SET hits = hits + 1 WHERE id = 1"), Duration.ZERO);

        assertThat(outcome.status()).isEqualTo(Outcome.Status.FAILED);
        assertThat(outcome.describe()).contains("not proved equal", "unsettled");
    }

    @Test
    void aTargetThatTrailsItsSourceWithoutEverMeetingItIsEqual() throws Exception {
        // One statement writes both, so the target is always 20 values behind.
        sides.source(
                "DROP SCHEMA IF EXISTS trailing_a",
                "CREATE SCHEMA trailing_a",
                "CREATE TABLE trailing_a.t SELECT * FROM t",
                "ALTER TABLE trailing_a.t ADD PRIMARY KEY (id)",
                "UPDATE t SET hits = 20 WHERE id = 1");
        AtomicBoolean done = new AtomicBoolean();
        FutureTask<Boolean> writer = new FutureTask<>(() -> {
            try (Connection connection = cluster.db0().connect()) {
                while (!done.get()) {
                    Sql.execute(
                            connection,
                            "UPDATE a.t s JOIN trailing_a.t t USING (id) SET s.hits = s.hits + 1, t.hits = t.hits + 1 WHERE id = 1");
                }
            }
            return true;
        });
        new Thread(writer).start();
        try {
            Verified.of(
                            "--source",
                            url(cluster.db0(), "a"),
                            "--target",
                            url(cluster.db0(), "trailing_a"),
                            "--settle",
                            "20s")
                    .exits(0);
        } finally {
            done.set(true);
            writer.get();
        }
    }

    private static void killPooledConnections() throws SQLException {
        try (Connection admin = cluster.db1().connect()) {
            for (String id : Sql.column(
                    admin,
                    "SELECT id FROM information_schema.processlist WHERE user = '" + DatabaseServer.PROXY.user()
                            + "'")) {
                try {
                    Sql.execute(admin, "KILL " + id);
                } catch (SQLException e) {
                    assertThat(e.getErrorCode())
                            .as("it may have ended by itself")
                            .isEqualTo(1094);
                }
            }
        }
    }

    @Test
    void aLostConnectionIsReplaced() throws SQLException, InterruptedException {
        sides.target("DELETE FROM t WHERE id = 4");
        AtomicBoolean killed = new AtomicBoolean();

        Outcome outcome = verify(() -> {
            if (!killed.getAndSet(true)) {
                killPooledConnections();
            }
        });

        assertThat(keys(outcome, Kind.MISSING)).containsExactly("id=4");
    }

    @Test
    void aReplicaUnderWritesIsEqualAtEveryLevelAndNeverRepairsItsPrimary() {
        DatabaseServer replica = cluster.replica();
        sides.source("CREATE TABLE busy (id INT PRIMARY KEY, hits INT)", "INSERT INTO busy VALUES (0, 0)");
        replica.awaitCaughtUp(cluster.db0());
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            try (Connection connection = cluster.db0().connect()) {
                for (int id = 1; !done.get() && id <= 2000; id++) {
                    // Slowly enough for the replica to keep up.
                    LockSupport.parkNanos(2_000_000);
                    Sql.execute(
                            connection,
                            "INSERT INTO a.busy VALUES (" + id + ", 0)",
                            "UPDATE a.busy SET hits = hits + 1 WHERE id = 0");
                }
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
        try {
            for (String level : List.of("count", "aggregate", "checksum")) {
                Verified.of(
                                "--source",
                                url(cluster.db0(), "a"),
                                "--target",
                                url(replica, "a"),
                                "--table",
                                "busy",
                                "--level",
                                level)
                        .exits(0);
            }
        } finally {
            done.set(true);
            writer.join();
        }
        Verified.atRest("--source", url(replica, "a"), "--target", url(cluster.db0(), "a"), "--repair")
                .complains("is a replica of the target");
    }
}
