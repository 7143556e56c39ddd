package io.shardline.migration.derived;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Finds the units of a build that changes of its sources have reached, and has them rewritten. For one thread. */
sealed interface Tracker extends AutoCloseable permits Following, Increments, Snapshots {
    /** Begins at a {@link #place}, or with an empty one at the present: reads that follow see all earlier changes. */
    void begin(String place) throws SQLException, InterruptedException;

    /**
     * Deals with the changes that are due.
     *
     * @param wait how long it may wait for more
     */
    void round(Duration wait) throws SQLException, InterruptedException;

    /** Deals with all that was committed before the call. */
    void catchUp() throws SQLException, InterruptedException;

    /** False until it has dealt with what was due when it began. */
    boolean hasKeptUp();

    /** When its schedule next calls for work; {@link Instant#MAX} without one. */
    Instant nextRun();

    String place();

    /** All that was committed before this time has been dealt with; null if that is not known yet. */
    @Nullable
    Instant asOf();

    @Override
    void close();
}
