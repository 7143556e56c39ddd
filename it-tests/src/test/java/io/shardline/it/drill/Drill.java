package io.shardline.it.drill;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** One drill: the bank under load behind some proxies, what was measured, and the closing audit. */
final class Drill {
    private static final Duration RECOVERY_LIMIT = Duration.ofSeconds(15);

    private final String fault;
    private final List<TestProxy> proxies;
    private final DatabaseServer db1;
    private final TransferLoad load;
    private final List<Duration> recoveries = new ArrayList<>();
    private DatabaseServer db0;
    private String metrics = "nothing";

    /** Opens the bank, and returns once every client has committed a transfer. */
    Drill(String fault, TestCluster cluster, TestProxy... first) throws SQLException {
        this.fault = fault;
        proxies = new CopyOnWriteArrayList<>(first);
        db0 = cluster.db0();
        db1 = cluster.db1();
        Bank.open(proxies.get(0));
        load = new TransferLoad(attempt -> proxies.get(attempt % proxies.size()).port());
        Wait.until("every client has committed", () -> load.allCommittedSince(0));
    }

    TestProxy proxy(int index) {
        return proxies.get(index);
    }

    void replaceProxy(int index, TestProxy successor) {
        proxies.set(index, successor);
    }

    void promoted(DatabaseServer successorOfDb0) {
        db0 = successorOfDb0;
    }

    void awaitAnyCommit() {
        long mark = load.mark();
        Wait.until("a client has committed", () -> load.anyCommittedSince(mark));
    }

    /** The metric's sum over the proxies. */
    double metric(String name) {
        return proxies.stream()
                .distinct()
                .mapToDouble(proxy -> proxy.metric("shardline_" + name))
                .sum();
    }

    /** Strikes the fault, which must take the metric from one value to the other. */
    void strike(Runnable cause, String metric, int before, int after) {
        Wait.until(metric + " is " + before, () -> metric(metric) == before);
        cause.run();
        Wait.until(metric + " shows the fault", () -> metric(metric) == after);
        metrics = "`" + metric + "` " + before + " → " + after;
    }

    /** Puts the metric in the report, unless it is 0. */
    void noteMetric(String name) {
        long value = Math.round(metric(name));
        if (value > 0) {
            metrics = "`" + name + "` " + value;
        }
    }

    void awaitRecovery() throws SQLException {
        awaitRecovery(() -> true);
    }

    /**
     * Called once the cause is removed. Times how long it takes until the branches prepared now are settled, every
     * client has committed again, and the drill's own condition holds.
     */
    void awaitRecovery(Callable<Boolean> condition) throws SQLException {
        long started = System.nanoTime();
        long mark = load.mark();
        List<String> interrupted = preparedBranches();
        Wait.until(
                "the cluster has recovered from " + fault,
                RECOVERY_LIMIT,
                () -> load.allCommittedSince(mark)
                        && condition.call()
                        && Collections.disjoint(interrupted, preparedBranches()));
        recoveries.add(Duration.ofNanos(System.nanoTime() - started));
    }

    private List<String> preparedBranches() throws SQLException {
        List<String> branches = new ArrayList<>();
        for (DatabaseServer primary : List.of(db0, db1)) {
            try (Connection connection = primary.connect()) {
                branches.addAll(Sql.lines(connection, "XA RECOVER"));
            }
        }
        return branches;
    }

    /** Stops the load, and checks the books and that clients saw no other errors than these. */
    void audit(List<String> allowedErrors) throws SQLException {
        load.close();
        Wait.until(
                "no prepared branch remains",
                RECOVERY_LIMIT,
                () -> preparedBranches().isEmpty());
        Bank.audit(db0, db1, load);
        assertThat(load.errors().keySet()).as("errors that clients saw").isSubsetOf(allowedErrors);
    }

    long unknownOutcomes() {
        return load.transfers(Outcome.UNKNOWN).count();
    }

    /** Stops the load, whether or not the drill got as far as its audit. */
    void report(DrillReport report, boolean passed) {
        try {
            load.close();
        } finally {
            report.add(
                    fault,
                    Integer.toString(recoveries.size()),
                    Long.toString(load.transfers(Outcome.COMMITTED).count()),
                    Long.toString(unknownOutcomes()),
                    describe(load.errors()),
                    recoveries.stream()
                            .max(Duration::compareTo)
                            .map(Drill::describe)
                            .orElse(""),
                    metrics,
                    passed ? "passed" : "**failed**");
        }
    }

    private static String describe(Map<String, Long> errors) {
        return errors.isEmpty()
                ? "none"
                : errors.entrySet().stream()
                        .map(error -> error.getKey() + " × " + error.getValue())
                        .collect(Collectors.joining(", "));
    }

    private static String describe(Duration duration) {
        return String.format(Locale.ROOT, "%.1f s", duration.toMillis() / 1000.0);
    }
}
