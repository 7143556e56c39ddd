package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.shardline.migration.copy.Preflight;
import io.shardline.migration.stream.ChangeStream;
import io.shardline.migration.stream.Changes;
import io.shardline.migration.stream.Position;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.stream.Watch;
import io.shardline.migration.table.Column;
import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.RowReader;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.derived.Input;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Follows the sources' binary logs. */
final class Following implements Tracker {
    private static final Duration SAMPLING = Duration.ofMillis(200);
    private static final Duration HASTE = Duration.ofMillis(5);
    private static final Duration LONGEST_REST = Duration.ofMillis(150);
    private static final int TIMES_PER_QUERY = 500;

    /** Where the logs ended when all that was committed before a time was in them. */
    private record Sample(@Nullable Instant asOf, Map<String, Position> ends) {}

    private final Work work;
    private final List<Input> inputs;
    private final List<Watch> watches;
    private final Stopwatch sampled = Stopwatch.createStarted();
    private final Deque<Sample> samples = new ArrayDeque<>();
    private @Nullable ChangeStream stream;
    private volatile @Nullable Throwable failure;
    private String place = "";
    private boolean keptUp;
    private @Nullable Instant asOf;

    /** A round costs much the same for few changes as for many, so a busy table rests as long as it has worked. */
    private Duration rest = Duration.ZERO;

    Following(Work work) {
        this.work = work;
        this.inputs = work.plan().inputs();
        this.watches = inputs.stream().map(Following::watch).toList();
    }

    private static Watch watch(Input input) {
        Dataset rows = Plan.rowsOf(input);
        return new Watch(rows, Columns.of(rows.schema(), input.carried()), false, input.watched());
    }

    @Override
    public void begin(String from) throws SQLException, InterruptedException {
        ServerPools servers = work.servers();
        for (Preflight.Problem found : Preflight.checkStream(
                servers, watches.stream().map(Watch::source).toList(), ", or give the table another 'refresh'")) {
            throw new SQLException(found.problem() + ": " + found.remedy());
        }
        Map<String, Position> starts = new HashMap<>(Position.parseAll(from));
        for (String server : work.plan().sourceServers()) {
            SourceLog log = new SourceLog(servers, server);
            log.prepare();
            if (from.isEmpty()) {
                starts.put(server, log.end());
            }
        }
        if (from.isEmpty()) {
            work.awaitEarlierWork();
        }
        place = Position.text(starts);
        ChangeStream opened = new ChangeStream(servers, watches, starts);
        stream = opened;
        sample();
        opened.start(cause -> failure = cause);
    }

    /** Takes the rows of tables that the sources have gained as changed; false if they are too many. */
    boolean adopt(Set<Part> added) throws SQLException, InterruptedException {
        work.awaitEarlierWork();
        for (int index = 0; index < watches.size(); index++) {
            Watch watch = watches.get(index);
            // An image may have no column, and a query needs one.
            Columns read = watch.columns().list().isEmpty() ? watch.source().stored() : watch.columns();
            for (Part part : watch.source().only(added).parts()) {
                RowReader.Batch batch =
                        new RowReader(work.servers(), watch.source(), read).read(part, "LIMIT " + Rewriter.BATCH);
                if (!batch.complete() || batch.rows().size() == Rewriter.BATCH) {
                    return false;
                }
                rewrite(index, batch.rows());
            }
        }
        work.rewriter().flush();
        return true;
    }

    private ChangeStream stream() {
        return Objects.requireNonNull(stream);
    }

    private void sample() throws SQLException {
        Instant time = work.sourcesAsOf();
        samples.add(new Sample(time, stream().ends()));
        sampled.reset().start();
    }

    @Override
    public void round(Duration wait) throws SQLException, InterruptedException {
        if (sampled.elapsed().compareTo(SAMPLING) > 0) {
            sample();
        }
        apply(wait.isZero() ? wait : Comparators.max(wait, rest));
    }

    @Override
    public void catchUp() throws SQLException, InterruptedException {
        sample();
        while (!samples.isEmpty()) {
            apply(HASTE);
        }
    }

    private void apply(Duration wait) throws SQLException, InterruptedException {
        stream().awaitWork(wait);
        Stopwatch working = Stopwatch.createStarted();
        Changes changes = stream().take(work::waitsFor);
        for (int index = 0; index < watches.size(); index++) {
            rewrite(index, changes.rows().get(index));
        }
        work.rewriter().flush();
        Throwable cause = failure;
        if (cause != null) {
            Throwables.throwIfInstanceOf(cause, SQLException.class);
            Throwables.throwIfUnchecked(cause);
        }
        place = Position.text(changes.resume());
        while (!samples.isEmpty() && changes.reaches(samples.getFirst().ends())) {
            asOf = samples.removeFirst().asOf();
            keptUp = true;
        }
        rest = Comparators.min(working.elapsed(), LONGEST_REST);
    }

    private void rewrite(int input, Collection<Row> rows) throws SQLException {
        List<Column> columns = watches.get(input).columns().list();
        for (List<Row> page : Iterables.partition(rows, Rewriter.BATCH)) {
            List<List<String>> images = page.stream()
                    .<List<String>>map(row -> IntStream.range(0, columns.size())
                            .mapToObj(at -> columns.get(at).literal(row.value(at)))
                            .collect(Collectors.toCollection(ArrayList::new)))
                    .toList();
            for (int at = 0; at < columns.size(); at++) {
                if (columns.get(at).schema().dataType().equals("timestamp")) {
                    toSessionZone(images, at);
                }
            }
            inputs.get(input).units(images, work.lookups(), work.rewriter()::add);
        }
    }

    /** The log has a TIMESTAMP in UTC, and the SELECT sees it in the servers' time zone. */
    private void toSessionZone(List<List<String>> images, int column) throws SQLException {
        Map<String, String> local = new HashMap<>();
        for (List<String> times : Lists.partition(
                images.stream().map(image -> image.get(column)).distinct().toList(), TIMES_PER_QUERY)) {
            List<String> converted = Objects.requireNonNull(work.lookups()
                    .row(times.stream()
                            .map(time -> "CONCAT(CONVERT_TZ(" + time + ", '+00:00', @@time_zone))")
                            .collect(Collectors.joining(", ", "SELECT ", ""))));
            for (int at = 0; at < times.size(); at++) {
                // The zero date has no conversion.
                local.put(times.get(at), converted.get(at).equals(Literals.NULL) ? times.get(at) : converted.get(at));
            }
        }
        images.forEach(image -> image.set(column, Objects.requireNonNull(local.get(image.get(column)))));
    }

    @Override
    public boolean hasKeptUp() {
        return keptUp;
    }

    @Override
    public Instant nextRun() {
        return Instant.MAX;
    }

    @Override
    public String place() {
        return place;
    }

    @Override
    public @Nullable Instant asOf() {
        return asOf;
    }

    @Override
    public void close() {
        if (stream != null) {
            stream.close();
        }
    }
}
