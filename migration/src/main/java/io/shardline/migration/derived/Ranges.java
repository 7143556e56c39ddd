package io.shardline.migration.derived;

import com.google.common.base.Stopwatch;
import io.shardline.migration.verify.Parallel;
import io.shardline.routing.derived.Definition;
import io.shardline.routing.derived.Part;
import io.shardline.routing.derived.Units;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Cuts a derived table into parts of a handy size, one after another. */
final class Ranges {
    /** Rows of a source. Groups are few for their rows, and their columns often have no index, so their parts are larger. */
    private static final int SINGLE_ROWS = 25_000;

    private static final int GROUPED_ROWS = 100_000;
    private static final int MOST_ROWS = 1_000_000;

    /** A search for a boundary that takes this long reads the whole source, however near the boundary is. */
    private static final Duration SLOW_SEARCH = Duration.ofSeconds(1);

    private static final int GROWTH = 4;

    private interface Step {
        void run() throws SQLException, InterruptedException;
    }

    private final Definition definition;
    private final Lookups lookups;
    private int mostRows;
    private int rows;
    private List<String> passed;
    private boolean ended;

    /**
     * @param passed the end of the last range that is done; empty for none
     * @param budget the most rows that a statement may gather
     */
    Ranges(Definition definition, Lookups lookups, List<String> passed, long budget) {
        Units units = definition.units();
        this.definition = definition;
        this.lookups = lookups;
        this.passed = passed;
        this.mostRows = (int)
                Math.max(1, Math.min(MOST_ROWS, budget / (definition.sources().size() + 1)));
        this.rows = Math.min(mostRows, units != null && units.isRowByRow() ? SINGLE_ROWS : GROUPED_ROWS);
    }

    boolean hasEnded() {
        return ended;
    }

    List<String> passed() {
        return passed;
    }

    /** Works on the next part; or, if that is too large for a statement, passes nothing and cuts smaller ones. */
    void next(Parallel.Work<Part> work) throws SQLException, InterruptedException {
        var unused = passing(() -> work.on(cut()));
    }

    /** The same for the parts that several threads begin within some time. False if it has passed nothing. */
    boolean next(Duration time, int width, Parallel.Work<Part> work) throws SQLException, InterruptedException {
        Stopwatch running = Stopwatch.createStarted();
        return passing(() ->
                Parallel.<Part>drain(() -> ended || running.elapsed().compareTo(time) > 0 ? null : cut(), width, work));
    }

    private boolean passing(Step step) throws SQLException, InterruptedException {
        List<String> from = passed;
        try {
            step.run();
            return true;
        } catch (SQLException e) {
            Units units = definition.units();
            if (!Rewriter.isTooLarge(e) || rows == 1 || units == null || units.boundary(null, 1) == null) {
                throw e;
            }
            rows = Math.max(1, rows / GROWTH);
            mostRows = rows;
            passed = from;
            ended = false;
            return false;
        }
    }

    private Part cut() throws SQLException {
        Units units = definition.units();
        if (units == null) {
            ended = true;
            return new Part(definition.select(), "TRUE");
        }
        List<String> after = passed.isEmpty() ? null : passed;
        String query = units.boundary(after, rows);
        Stopwatch search = Stopwatch.createStarted();
        List<String> upTo = query == null ? null : lookups.row(query);
        if (search.elapsed().compareTo(SLOW_SEARCH) > 0) {
            rows = Math.min(mostRows, rows * GROWTH);
        }
        ended = upTo == null;
        passed = upTo == null ? List.of() : upTo;
        return units.range(after, upTo);
    }
}
