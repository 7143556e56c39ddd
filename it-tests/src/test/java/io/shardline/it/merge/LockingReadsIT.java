package io.shardline.it.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A queue of jobs over four shards, read with LIMIT and a locking clause. */
class LockingReadsIT {
    private static final int JOBS = 400;
    private static final String NEXT = "SELECT id FROM jobs WHERE state = 'new' ORDER BY due, id LIMIT ";

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Connection first;
    private Connection second;

    @BeforeAll
    static void create() throws SQLException {
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  by-owner: {function: hash, shards: [s0, s1, s2, s3]}
                tables:
                  jobs: {layout: by-owner, key: owner}
                """));
        proxy.execute(
                "CREATE TABLE jobs (owner VARCHAR(8), id INT, state CHAR(4), due INT, PRIMARY KEY (owner, id), KEY (state))");
    }

    @BeforeEach
    void fill() throws SQLException {
        proxy.execute(
                "DELETE FROM jobs",
                IntStream.rangeClosed(1, JOBS)
                        .mapToObj(id -> "('o%d', %d, 'new', %d)".formatted(id % 23, id, id))
                        .collect(Collectors.joining(", ", "INSERT INTO jobs VALUES ", "")));
        first = proxy.connect();
        second = proxy.connect();
        Sql.execute(first, "BEGIN");
        Sql.execute(second, "BEGIN");
    }

    @AfterEach
    void disconnect() throws SQLException {
        threads.shutdownNow();
        for (Connection connection : List.of(first, second)) {
            Sql.execute(connection, "ROLLBACK");
            connection.close();
        }
    }

    @Test
    void twoWorkersEachGetTheirRowsAndLockNoOthers() throws SQLException {
        assertThat(Sql.column(first, NEXT + "3 FOR UPDATE SKIP LOCKED")).containsExactly("1", "2", "3");
        assertThat(Sql.column(second, NEXT + "3 FOR UPDATE SKIP LOCKED")).containsExactly("4", "5", "6");
        assertThat(unlocked()).hasSize(JOBS - 6);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id FROM jobs LIMIT 5 FOR UPDATE",
                "SELECT id FROM jobs j FORCE INDEX (state) WHERE state = 'new' ORDER BY state LIMIT 5 FOR UPDATE NOWAIT",
                "SELECT id FROM jobs ORDER BY owner DESC, id LIMIT 5 LOCK IN SHARE MODE",
                "SELECT id FROM jobs ORDER BY due % 7 FOR UPDATE"
            })
    void onlyTheRowsThatAreReturnedAreLocked(String query) throws SQLException {
        Sql.execute(first, "SET sql_select_limit = 5");
        List<String> returned = Sql.column(first, query);

        assertThat(returned).hasSize(5);
        assertThat(unlocked()).hasSize(JOBS - 5).doesNotContainAnyElementsOf(returned);
    }

    @Test
    void nowaitFailsOnlyOnARowThatItWouldReturn() throws SQLException {
        Sql.execute(first, "UPDATE jobs SET due = due WHERE owner = 'o4' AND id = 4");

        assertThat(Sql.column(second, NEXT + "3 FOR UPDATE NOWAIT")).containsExactly("1", "2", "3");
        assertThat(Sql.error(second, NEXT + "4 FOR UPDATE NOWAIT").getErrorCode())
                .isIn(1205, 3572);
    }

    @Test
    void aWaiterReplacesRowsThatWereTakenOrPostponed() throws Exception {
        Sql.execute(
                first,
                "UPDATE jobs SET state = 'done' WHERE owner = 'o1' AND id = 1",
                "UPDATE jobs SET due = 999 WHERE owner = 'o2' AND id = 2");
        Future<List<String>> waiter = waitingFor(NEXT + "3 FOR UPDATE");
        Sql.execute(first, "COMMIT");

        assertThat(waiter.get()).containsExactly("3", "4", "5");
        // Its snapshot starts only now, as on one server.
        assertThat(Sql.value(second, "SELECT due FROM jobs WHERE owner = 'o2' AND id = 2"))
                .isEqualTo("999");
    }

    @Test
    void aWaiterGetsTheRowsWhoseChangeIsUndone() throws Exception {
        Sql.execute(first, "DELETE FROM jobs WHERE owner = 'o1' AND id = 1");
        Future<List<String>> waiter = waitingFor(NEXT + "2 FOR UPDATE");
        Sql.execute(first, "ROLLBACK");

        assertThat(waiter.get()).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"FOR UPDATE", "FOR UPDATE SKIP LOCKED"})
    void itSeesItsOwnChangesAndCommitsAfterItsSnapshot(String locking) throws SQLException {
        assertThat(Sql.value(first, "SELECT COUNT(*) FROM jobs")).isEqualTo(Integer.toString(JOBS));
        proxy.execute("INSERT INTO jobs VALUES ('late', 501, 'new', -2)");
        Sql.execute(
                first,
                "INSERT INTO jobs VALUES ('own', 502, 'new', -1)",
                "DELETE FROM jobs WHERE owner = 'o1' AND id = 1");

        assertThat(Sql.column(first, NEXT + "3 " + locking)).containsExactly("501", "502", "2");
    }

    @Test
    void aWorkerGetsPastALongRunOfLockedRowsAndTakesWhatIsLeft() throws SQLException {
        assertThat(Sql.column(first, NEXT + (JOBS - 2) + " FOR UPDATE SKIP LOCKED"))
                .hasSize(JOBS - 2);
        assertThat(Sql.column(second, NEXT + "1 FOR UPDATE SKIP LOCKED")).containsExactly("399");
        assertThat(Sql.column(second, NEXT + "50 FOR UPDATE SKIP LOCKED")).containsExactly("399", "400");
    }

    @Test
    void workersDoEveryJobOnce() throws Exception {
        Callable<List<String>> worker = () -> {
            List<String> done = new ArrayList<>();
            try (Connection connection = proxy.connect()) {
                for (List<String> batch = List.of(""); !batch.isEmpty(); done.addAll(batch)) {
                    Sql.execute(connection, "BEGIN");
                    List<List<String>> jobs = Sql.rows(
                            connection, NEXT.replace("SELECT id", "SELECT id, owner") + "7 FOR UPDATE SKIP LOCKED");
                    for (List<String> job : jobs) {
                        Sql.execute(
                                connection,
                                "UPDATE jobs SET state = 'done' WHERE id = %s AND owner = '%s'"
                                        .formatted(job.get(0), job.get(1)));
                    }
                    Sql.execute(connection, "COMMIT");
                    batch = jobs.stream().map(job -> job.get(0)).toList();
                }
            }
            return done;
        };
        List<String> all = new ArrayList<>();
        for (Future<List<String>> done : threads.invokeAll(List.of(worker, worker, worker, worker))) {
            all.addAll(done.get());
        }
        assertThat(all).hasSize(JOBS).doesNotHaveDuplicates();
    }

    private Future<List<String>> waitingFor(String query) {
        Future<List<String>> rows = threads.submit(() -> Sql.column(second, query));
        Wait.until(
                "the read waits for a lock",
                () -> Stream.of(cluster.db0(), cluster.db1())
                        .anyMatch(server -> !server.column(
                                        "SELECT id FROM information_schema.processlist WHERE info LIKE '%FORCE INDEX%' AND id <> CONNECTION_ID() AND time >= 1")
                                .isEmpty()));
        return rows;
    }

    private static List<String> unlocked() throws SQLException {
        try (Connection third = proxy.connect()) {
            return Sql.column(third, "SELECT id FROM jobs FOR UPDATE SKIP LOCKED");
        }
    }
}
