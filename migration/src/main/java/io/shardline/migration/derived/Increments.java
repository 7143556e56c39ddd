package io.shardline.migration.derived;

import com.google.common.base.Splitter;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Schedule;
import io.shardline.routing.derived.Input;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Units;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds changed rows by a column that holds the time of their last change. A row can be committed long after that time, so
 * each run reaches back to before the oldest transaction that was open at the run before.
 */
final class Increments implements Tracker {
    /** Of a row of {@code innodb_trx}, in seconds, for a session in UTC. */
    private static final String AGE = "TIMESTAMPDIFF(SECOND, trx_started, CONVERT_TZ(NOW(), '+00:00', 'SYSTEM'))";

    /** For a time that an application takes before it writes, on a clock of its own. */
    private static final long SLACK_SECONDS = 60;

    /**
     * What a run found before it read any row.
     *
     * @param reach how many seconds older than the newest row one that is yet to be committed may be
     * @param newest for each input the latest time, as a literal
     */
    private record Mark(Instant time, long reach, List<String> newest) {
        static Mark parse(String text) {
            List<String> fields = Splitter.on(',').splitToList(text);
            return new Mark(
                    Instant.parse(fields.get(0)), Long.parseLong(fields.get(1)), fields.subList(2, fields.size()));
        }

        String text() {
            return time + "," + reach + "," + String.join(",", newest);
        }
    }

    private final Work work;
    private final Schedule schedule;
    private final List<Input> inputs;
    private Mark last = new Mark(Instant.EPOCH, 0, List.of());
    private @Nullable Instant asOf;

    Increments(Work work, Schedule schedule) {
        this.work = work;
        this.schedule = schedule;
        this.inputs = work.plan().inputs().stream()
                .filter(input -> input.changeTime() != null)
                .toList();
    }

    @Override
    public void begin(String place) throws SQLException {
        if (place.isEmpty()) {
            asOf = work.sourcesAsOf();
        }
        last = place.isEmpty() ? mark() : Mark.parse(place);
    }

    @Override
    public boolean hasKeptUp() {
        return asOf != null || nextRun().isAfter(Instant.now());
    }

    @Override
    public Instant nextRun() {
        return schedule.after(last.time());
    }

    @Override
    public void round(Duration wait) throws SQLException, InterruptedException {
        if (nextRun().isAfter(Instant.now()) || work.sourcesAreBusy()) {
            Thread.sleep(wait.toMillis());
        } else {
            catchUp();
        }
    }

    @Override
    public void catchUp() throws SQLException, InterruptedException {
        Instant time = work.sourcesAsOf();
        Mark next = mark();
        Units units = Objects.requireNonNull(work.plan().definition().units());
        Differences differences = new Differences(work.plan(), work.clients());
        for (int index = 0; index < inputs.size(); index++) {
            Input input = inputs.get(index);
            work.lookups()
                    .rows(
                            input.changedSince(since(input, last.newest().get(index))),
                            images -> input.units(
                                    images,
                                    work.lookups(),
                                    some -> rewriteIfChanged(differences, units.of(some), some)));
        }
        work.rewriter().flush();
        work.countBatch();
        last = next;
        asOf = time;
    }

    /** Runs overlap, and rows that are written again would pass for changes in the tables that follow this one. */
    private void rewriteIfChanged(Differences differences, Part part, List<List<String>> units) throws SQLException {
        if (!differences.isEqual(part)) {
            work.rewriter().add(units);
        }
    }

    private Mark mark() throws SQLException {
        Instant time = Instant.now();
        long oldest = 0;
        for (String server : work.plan().sourceServers()) {
            oldest = Math.max(
                    oldest,
                    work.servers()
                            .with(
                                    server,
                                    connection -> new Jdbc(connection)
                                            .number("SELECT MAX(" + AGE + ") FROM information_schema.innodb_trx")));
        }
        List<String> newest = new ArrayList<>();
        for (Input input : inputs) {
            newest.add(value("SELECT MAX(" + SqlText.quoteName(column(input).name()) + ") FROM "
                    + SqlText.quoteName(input.table().database()) + "."
                    + SqlText.quoteName(input.table().name())));
        }
        return new Mark(time, oldest + Duration.between(time, Instant.now()).toSeconds() + SLACK_SECONDS, newest);
    }

    /**
     * It goes by the newest row, since the column's clock may be behind the server's; and by the server's clock if that is
     * earlier, since a row may be dated in the future, and local time may be put back.
     */
    private String since(Input input, String newest) throws SQLException {
        long elapsed = Duration.between(last.time(), Instant.now()).toSeconds() + 1;
        String time = "LEAST(CAST(" + newest + " AS DATETIME), NOW() - INTERVAL " + elapsed + " SECOND) - INTERVAL "
                + last.reach() + " SECOND";
        String literal = value(
                "SELECT CAST(" + time + " AS " + (column(input).dataType().equals("date") ? "DATE" : "DATETIME") + ")");
        return literal.equals(Literals.NULL) ? "'0001-01-01'" : literal;
    }

    private static ColumnSchema column(Input input) {
        return Objects.requireNonNull(input.changeTime());
    }

    private String value(String query) throws SQLException {
        return Objects.requireNonNull(work.lookups().row(query)).get(0);
    }

    @Override
    public String place() {
        return last.text();
    }

    @Override
    public @Nullable Instant asOf() {
        return asOf;
    }

    @Override
    public void close() {}
}
