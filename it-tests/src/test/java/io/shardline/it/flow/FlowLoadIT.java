package io.shardline.it.flow;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import io.shardline.migration.copy.Feed;
import io.shardline.migration.copy.Flow;
import io.shardline.migration.copy.Throttle;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.routing.schema.LogicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Targets converge under random writes through a proxy, on few rows so that they keep meeting. */
class FlowLoadIT {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROWS = 300;
    private static final Set<Integer> CONFLICTS = Set.of(1062, 1205, 1213);
    private static final String DEFINITION =
            "id INT PRIMARY KEY, owner INT NOT NULL, region INT, email VARCHAR(20) COLLATE utf8mb4_general_ci, v INT, UNIQUE KEY email (email)";
    private static final String BY_OWNER = """
            layouts:
              l: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              t: {layout: l, key: owner}
            """;
    private static final String BY_REGION = """
            layouts:
              l: {function: mod, shards: [s3, s0, s1]}
            tables:
              t: {layout: l, key: region, indexes: [v]}
            """;

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void rowsEntriesAndCopiesConvergeAcrossRestarts() throws Exception {
        TestProxy proxy = cluster.proxy(TestRules.fourShards(BY_OWNER));
        proxy.execute(
                "CREATE TABLE t (" + DEFINITION + ")",
                IntStream.range(0, ROWS / 2)
                        .mapToObj(id -> "(" + id + ", " + id % 7 + ", " + id % 5 + ", 'e" + id + "', 0)")
                        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        ExecutorService writers = Executors.newCachedThreadPool();
        AtomicInteger commits = new AtomicInteger();
        try (Rig rig = new Rig(cluster)) {
            Dataset source = Dataset.of(rig.placed("shop", BY_OWNER, DEFINITION));
            LogicalTable byRegion = rig.placed("next", BY_REGION, DEFINITION);
            List<Dataset> targets = new ArrayList<>(List.of(
                    Dataset.of(byRegion),
                    Dataset.of(rig.placed("copies", "tables:\n  t: {broadcast: true}\n", DEFINITION))));
            byRegion.indexes().forEach(index -> targets.add(rig.entries(byRegion, index)));
            assertThat(targets).hasSize(5);

            for (int round = 0; round < 4; round++) {
                AtomicBoolean writing = new AtomicBoolean(true);
                List<Future<?>> running = new ArrayList<>();
                for (int writer = 0; writer < 3; writer++) {
                    Random random = new Random(SEED * 100 + round * 10L + writer);
                    running.add(writers.submit(() -> write(proxy, random, writing, commits)));
                }
                Flow flow = rig.flow(new Feed(source, targets));
                if (round == 2) {
                    flow.copyAgain();
                }
                for (int restart = 0; restart < 2; restart++) {
                    flow.close();
                    awaitCommits(commits, 30);
                    flow.start(new Throttle(1500, Duration.ofSeconds(1), 3));
                    awaitCommits(commits, 100);
                }
                assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
                writing.set(false);
                for (Future<?> writer : running) {
                    writer.get();
                }
                Wait.until(
                        "no branch is prepared",
                        () -> Stream.of(cluster.db0(), cluster.db1())
                                .allMatch(server -> server.column("XA RECOVER").isEmpty()));
                for (Dataset target : targets) {
                    rig.assertEqual(flow, source, target);
                }
                flow.close();
            }
            for (int table = 0; table < 3; table++) {
                assertThat(rig.lines(
                                List.of(targets.get(0).parts().get(table)),
                                "DISTINCT region % 3",
                                " WHERE region IS NOT NULL"))
                        .containsExactly(Integer.toString(table));
            }
        } finally {
            writers.shutdownNow();
        }
    }

    private static void awaitCommits(AtomicInteger commits, int more) {
        int goal = commits.get() + more;
        Wait.until("more commits", Rig.PATIENCE, () -> commits.get() >= goal);
    }

    private static int write(TestProxy proxy, Random random, AtomicBoolean writing, AtomicInteger commits)
            throws SQLException {
        try (Connection connection = proxy.connect()) {
            while (writing.get() && !Thread.currentThread().isInterrupted()) {
                try {
                    Sql.execute(connection, "BEGIN");
                    for (int left = 1 + random.nextInt(3); left > 0; left--) {
                        change(connection, random);
                    }
                    Sql.execute(connection, random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
                    commits.incrementAndGet();
                } catch (SQLException e) {
                    if (!CONFLICTS.contains(e.getErrorCode())) {
                        throw e;
                    }
                    Sql.execute(connection, "ROLLBACK");
                }
            }
        }
        return commits.get();
    }

    private static void change(Connection connection, Random random) throws SQLException {
        String row = " WHERE id = " + random.nextInt(ROWS);
        String email = (random.nextBoolean() ? "'e" : "'E") + random.nextInt(ROWS) + "'";
        String region = random.nextInt(8) == 0 ? "NULL" : Integer.toString(random.nextInt(9));
        Sql.execute(
                connection,
                switch (random.nextInt(8)) {
                    case 0 ->
                        new String[] {
                            "INSERT IGNORE INTO t VALUES (" + random.nextInt(ROWS) + ", " + random.nextInt(8) + ", "
                                    + region + ", " + email + ", 0)"
                        };
                    case 1 -> new String[] {"DELETE FROM t" + row};
                    case 2, 3 -> new String[] {"UPDATE t SET owner = " + random.nextInt(8) + row};
                    case 4 -> new String[] {"UPDATE t SET region = " + region + ", v = v + 1" + row};
                    case 5 -> new String[] {"UPDATE t SET id = " + random.nextInt(ROWS) + row};
                    case 6 ->
                        new String[] {
                            "UPDATE t SET email = NULL WHERE email = " + email, "UPDATE t SET email = " + email + row
                        };
                    default -> new String[] {"SAVEPOINT s", "DELETE FROM t" + row, "ROLLBACK TO s"};
                });
    }

    @Test
    void readersSeeNoPartOfATransactionThatOverflowsTheBacklog() throws Exception {
        try (Rig rig = new Rig(cluster);
                Connection reader = cluster.db1().connect()) {
            // Long keys fill the backlog with few rows.
            String definition = "id VARBINARY(3000) PRIMARY KEY";
            Flow flow = rig.copied(rig.table("db0", "a.t", definition), rig.table("db1", "b.t", definition));
            flow.expectReaders();
            assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();

            cluster.db0().execute("INSERT INTO a.t SELECT RPAD(n, 3000, 'x') FROM " + Rig.numbers(6000));

            Wait.until("rows arrive", Rig.PATIENCE, () -> {
                String seen = Sql.value(reader, "SELECT COUNT(*) FROM b.t");
                assertThat(seen).isIn("0", "6000");
                return !seen.equals("0");
            });
        }
    }

    @Test
    void readersOfABusyTargetNeverSeeHalfATransactionAndItVerifies() throws Exception {
        ExecutorService writer = Executors.newSingleThreadExecutor();
        try (Rig rig = new Rig(cluster)) {
            String definition = "id INT PRIMARY KEY, balance INT";
            List<Feed> feeds = new ArrayList<>();
            for (String table : List.of("debits", "credits")) {
                feeds.add(new Feed(
                        rig.table("db0", "a." + table, definition),
                        List.of(rig.table("db1", "b." + table, definition))));
                cluster.db0().execute("INSERT INTO a." + table + " SELECT n, 0 FROM " + Rig.numbers(20));
            }
            Flow flow = rig.flow(feeds.toArray(Feed[]::new));
            flow.expectReaders();
            flow.start(Throttle.DEFAULT);
            assertThat(flow.catchUp(Rig.PATIENCE)).isTrue();
            AtomicBoolean writing = new AtomicBoolean(true);
            Future<?> writes = writer.submit(() -> {
                Random random = new Random(SEED);
                try (Connection connection = cluster.db0().connect()) {
                    while (writing.get() && !Thread.currentThread().isInterrupted()) {
                        Sql.execute(
                                connection,
                                "BEGIN",
                                "UPDATE a.debits SET balance = balance + 1 WHERE id = " + (1 + random.nextInt(20)),
                                "UPDATE a.credits SET balance = balance + 1 WHERE id = " + (1 + random.nextInt(20)),
                                "COMMIT");
                    }
                }
                return 0;
            });

            try (Connection reader = cluster.db1().connect()) {
                for (Set<String> seen = new HashSet<>(); seen.size() < 15 && !writes.isDone(); ) {
                    List<String> sums = Sql.column(
                            reader, "SELECT SUM(balance) FROM b.debits UNION ALL SELECT SUM(balance) FROM b.credits");
                    assertThat(sums.get(0)).isEqualTo(sums.get(1));
                    seen.add(sums.get(0));
                    flow.progress();
                }
            }
            Verifier verifier = new Verifier(rig.servers, Options.checksums(flow::catchUp));
            Comparison busy =
                    Comparison.of(feeds.get(0).source(), feeds.get(0).targets().get(0));
            assertThat(verifier.verify(busy, Repair.NONE)).allMatch(Outcome::isClean);
            writing.set(false);
            writes.get();
        } finally {
            writer.shutdownNow();
        }
    }
}
