package io.shardline.migration.verify.run;

import com.google.common.collect.Sets;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.UnfitDataException;
import io.shardline.migration.verify.Comparison;
import io.shardline.migration.verify.Level;
import io.shardline.migration.verify.Options;
import io.shardline.migration.verify.Parallel;
import io.shardline.migration.verify.Repair;
import io.shardline.migration.verify.Verifier;
import io.shardline.migration.verify.report.Outcome;
import io.shardline.migration.verify.report.Outcome.Check;
import io.shardline.migration.verify.report.Report;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.text.NumberFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the tables of a request, several at once and the largest first. One that fails does not stop the others. */
public final class Run {
    /** Tables mostly wait, for a turn to read or for rows to settle. */
    private static final int TABLES_AT_ONCE = 8;

    private static final int ROWS_WORTH_ANNOUNCING = 100_000;

    private interface Checks {
        void run(Repair repair, Consumer<Outcome> outcomes) throws SQLException, InterruptedException;
    }

    private record Job(String table, long rows, Checks checks) {}

    private final Request request;
    private final Verifier verifier;
    private final Choices choices;
    private final Consumer<String> progress;

    private Run(Request request, Verifier verifier, Consumer<String> progress) {
        this.request = request;
        this.verifier = verifier;
        this.choices = new Choices(request, verifier);
        this.progress = progress;
    }

    /** Carries out a request. {@code progress} is told, from any thread, of each large table that is begun. */
    public static Report of(Request request, Consumer<String> progress) throws SQLException, InterruptedException {
        Instant started = Instant.now();
        try (Sides sides = new Sides(request.source(), request.target())) {
            Tables source = sides.source();
            List<Tables> targets = sides.targets();
            if (request.repair() instanceof Repair.Apply) {
                sides.requireSeparate();
            }
            Run run = new Run(
                    request, new Verifier(sides.servers(), request.options().with(sides.settle())), progress);
            List<Job> jobs = run.plan(source, targets);
            List<Outcome> outcomes = run.run(jobs, request.repair());
            // A trigger that a repair fired may have changed any table.
            if (source != null
                    && outcomes.stream().anyMatch(each -> each.remaining() != null)
                    && targets.get(0).hasTriggers()) {
                outcomes = rechecked(outcomes, run.run(jobs, Repair.NONE));
            }
            return new Report(
                    Objects.requireNonNullElse(request.source(), request.target())
                            .toString(),
                    source == null
                            ? "its own copies, indexes and placement"
                            : request.target().toString(),
                    method(request.options()),
                    started,
                    Duration.between(started, Instant.now()),
                    outcomes);
        }
    }

    private static List<Outcome> rechecked(List<Outcome> first, List<Outcome> second) {
        return second.stream()
                .map(later -> first.stream()
                        .filter(earlier -> earlier.subject().equals(later.subject()))
                        .findFirst()
                        .map(earlier -> earlier.recheckedBy(later))
                        .orElse(later))
                .toList();
    }

    private static String method(Options options) {
        return switch (options.level()) {
            case COUNT -> "row counts";
            case AGGREGATE -> "row counts and column aggregates";
            case CHECKSUM ->
                options.algorithm().title() + " checksums of "
                        + (options.sample() < 1
                                ? "a sample of " + percent(options.sample()) + " of the rows"
                                : "every row");
        };
    }

    private static String percent(double share) {
        NumberFormat format = NumberFormat.getPercentInstance(Locale.ROOT);
        format.setMaximumFractionDigits(4);
        return format.format(share);
    }

    private List<Job> plan(@Nullable Tables source, List<Tables> targets) throws SQLException, InterruptedException {
        List<Job> jobs = new ArrayList<>();
        Set<String> unknown = new TreeSet<>(request.tables());
        for (Tables target : targets) {
            for (String name : new TreeSet<>(Sets.union(target.names(), source == null ? Set.of() : source.names()))) {
                if (!request.tables().isEmpty() && !request.tables().contains(name)) {
                    continue;
                }
                unknown.remove(name);
                if (source != null) {
                    jobs.add(comparing(name, source, target));
                } else if (target instanceof RuledTables layout && layout.isRedundant(name)) {
                    jobs.add(checking(name, layout));
                }
            }
        }
        if (!unknown.isEmpty()) {
            throw new VerifyException("There is no table '" + unknown.iterator().next() + "'"
                    + (source == null ? "" : " on either side"));
        }
        choices.requireAllUsed();
        return jobs;
    }

    private Job checking(String name, RuledTables layout) throws SQLException, InterruptedException {
        try {
            return new Job(
                    name,
                    verifier.estimate(layout.dataset(name)),
                    (repair, outcomes) -> layout.check(name, verifierFor(name, layout), repair, outcomes));
        } catch (VerifyException e) {
            return decided(name, outcome(name).failed(String.valueOf(e.getMessage())));
        }
    }

    private Job comparing(String name, Tables source, Tables target) throws SQLException, InterruptedException {
        if (!source.names().contains(name) || !target.names().contains(name)) {
            boolean inSource = source.names().contains(name);
            return decided(
                    name,
                    outcome(name)
                            .problem("the " + ((inSource ? source : target).isView(name) ? "view" : "table")
                                    + (inSource ? " is missing in the target" : " is only in the target")
                                    + (request.repair() instanceof Repair.None
                                            ? ""
                                            : ", and a repair changes only rows")));
        }
        if (source.isView(name) && target.isView(name) && request.tables().isEmpty()) {
            return decided(
                    name, outcome(name).note("a view on both sides; its rows are compared only if --table names it"));
        }
        Dataset from;
        Dataset to;
        try {
            from = source.dataset(name);
            to = target.dataset(name);
        } catch (VerifyException e) {
            return decided(name, outcome(name).failed(String.valueOf(e.getMessage())));
        }
        Comparison comparison = choices.comparison(name, from, to);
        boolean thorough =
                request.options().level() == Level.CHECKSUM && request.options().sample() >= 1;
        return new Job(name, verifier.estimate(from), (repair, outcomes) -> {
            if (!(repair instanceof Repair.None) && target instanceof RuledTables layout) {
                layout.requireKnownIds(name, from, verifier);
            }
            Verifier careful = verifierFor(name, source, target);
            List<Outcome> compared = careful.verify(comparison, repair);
            compared.forEach(outcomes);
            if (thorough && source instanceof RuledTables layout && layout.isRedundant(name)) {
                layout.check(name, careful, Repair.NONE, outcomes);
            }
            // A repair on the shards leaves the entries of global indexes behind. Each copy was compared already.
            boolean written = compared.stream().anyMatch(each -> each.remaining() != null);
            if ((thorough || written)
                    && target instanceof RuledTables layout
                    && !to.placing().isEmpty()) {
                layout.check(name, careful, repair, outcomes);
            }
        });
    }

    private Verifier verifierFor(String table, Tables... sides) {
        List<RuledTables> layouts = Stream.of(sides)
                .filter(RuledTables.class::isInstance)
                .map(RuledTables.class::cast)
                .toList();
        return layouts.isEmpty()
                ? verifier
                : verifier.checking(() -> {
                    for (RuledTables layout : layouts) {
                        layout.requireSamePeriods(table);
                    }
                });
    }

    private static Outcome.Builder outcome(String table) {
        return new Outcome.Builder(Check.TABLE, table);
    }

    private static Job decided(String table, Outcome.Builder outcome) {
        Outcome known = outcome.build();
        return new Job(table, 0, (repair, outcomes) -> outcomes.accept(known));
    }

    private List<Outcome> run(List<Job> jobs, Repair repair) throws SQLException, InterruptedException {
        Map<Job, List<Outcome>> results = new ConcurrentHashMap<>();
        List<Job> largestFirst = jobs.stream()
                .sorted(Comparator.comparingLong(Job::rows).reversed())
                .toList();
        Parallel.each(largestFirst, Math.min(TABLES_AT_ONCE, request.options().threads()), job -> {
            if (job.rows() >= ROWS_WORTH_ANNOUNCING) {
                progress.accept("Checking " + Words.visible(job.table()) + " (" + Words.count(job.rows(), "row")
                        + " by estimate)");
            }
            List<Outcome> outcomes = new ArrayList<>();
            try {
                job.checks().run(repair, outcomes::add);
            } catch (SQLException | UnfitDataException | VerifyException e) {
                outcomes.add(outcome(job.table())
                        .failed(String.valueOf(e.getMessage()))
                        .build());
            }
            results.put(job, outcomes);
        });
        return jobs.stream()
                .flatMap(job -> results.getOrDefault(job, List.of()).stream())
                .toList();
    }
}
