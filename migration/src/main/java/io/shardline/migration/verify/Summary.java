package io.shardline.migration.verify;

import io.shardline.migration.verify.Profile.Figure;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Outcome.Counts;
import io.shardline.migration.verify.report.Outcome.Metric;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What the levels of counts and of aggregates compare. */
record Summary(Counts rows, List<Metric> metrics) {
    private static final double DEFAULT_TOLERANCE = 1e-9;

    private record Subject(ColumnPair column, Side side) {}

    static Summary read(Reads reads, Pairing pairing, Options options) throws SQLException, InterruptedException {
        return new Summary(
                count(reads, pairing), options.level() == Level.COUNT ? List.of() : metrics(reads, pairing, options));
    }

    static Counts count(Reads reads, Pairing pairing) throws SQLException, InterruptedException {
        long[] rows = new long[2];
        Parallel.each(
                List.of(Side.values()),
                2,
                side -> rows[side.of(0, 1)] = reads.count(pairing.parts(side), pairing.scope()));
        return new Counts(rows[0], rows[1]);
    }

    private static List<Metric> metrics(Reads reads, Pairing pairing, Options options)
            throws SQLException, InterruptedException {
        List<Subject> subjects = pairing.columns().stream()
                .flatMap(column -> Stream.of(Side.values()).map(side -> new Subject(column, side)))
                .toList();
        Map<Subject, Map<String, Figure>> profiles = new ConcurrentHashMap<>();
        Parallel.each(
                subjects,
                reads.width(),
                subject -> profiles.put(subject, Reads.retrying(() -> {
                    try (Distribution values = new Distribution(subject.column())) {
                        values.load(reads, pairing, subject.side());
                        return Profile.of(subject.column(), values);
                    }
                })));
        List<Metric> metrics = new ArrayList<>();
        for (ColumnPair column : pairing.columns()) {
            Map<String, Figure> target = Objects.requireNonNull(profiles.get(new Subject(column, Side.TARGET)));
            Objects.requireNonNull(profiles.get(new Subject(column, Side.SOURCE)))
                    .forEach((name, left) -> {
                        Figure right = Objects.requireNonNull(target.get(name));
                        boolean equal = left.agrees(right, options.tolerance().orElse(DEFAULT_TOLERANCE));
                        metrics.add(new Metric(column.name(), name, left.shown(), right.shown(), equal));
                    });
        }
        return metrics;
    }

    boolean isEqual() {
        return rows.source() == rows.target() && metrics.stream().allMatch(Metric::equal);
    }

    /** @param lasting whether what differs here is more than the work of writes in progress */
    void report(Outcome.Builder outcome, boolean lasting) {
        outcome.rows(rows);
        outcome.metrics(metrics);
        if (!lasting && !isEqual()) {
            outcome.note("these figures differ only by rows that were changing, as a comparison by checksums showed");
            return;
        }
        long surplus = rows.target() - rows.source();
        if (surplus != 0) {
            outcome.problem(
                    "the target has " + Words.count(Math.abs(surplus), "row") + (surplus > 0 ? " more" : " fewer"));
        }
        List<String> columns = metrics.stream()
                .filter(metric -> !metric.equal())
                .map(Metric::column)
                .distinct()
                .toList();
        if (!columns.isEmpty()) {
            outcome.problem("aggregates differ in " + String.join(", ", columns));
        }
    }
}
