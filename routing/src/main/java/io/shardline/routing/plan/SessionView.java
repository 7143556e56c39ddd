package io.shardline.routing.plan;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What routing may know of a client's session. */
public interface SessionView {
    PlanContext context();

    /** An SQL expression for the value that the reference has in this session. */
    byte[] sqlFor(SessionReference reference);

    /** The session's sql_select_limit, or -1 for none. */
    long selectLimit();

    /** Whether the statement is part of a longer transaction, and so may read old snapshots. */
    boolean inTransaction();

    int divPrecisionIncrement();

    /** Whether the statement will run under REPEATABLE READ or SERIALIZABLE, whose locking reads keep new rows out. */
    boolean locksGaps();

    /** The value of tokens that {@link SessionReference#isValue} accepts; null for others, or if it is not certain. */
    default @Nullable Literal literal(Tokens tokens, int from, int to) {
        return null;
    }

    /** Fixes NOW() on every server until the statement ends, and gives its second; null if that cannot be done. */
    default @Nullable Instant stopClock() {
        return null;
    }

    /** Whether an UPDATE reports the rows that it matched, rather than those that it changed. */
    default boolean countsMatchedRows() {
        return false;
    }

    /** Whether the session has its own max_sort_length, under which even short strings may be sorted by a prefix. */
    default boolean setsSortLength() {
        return false;
    }

    /** Where to note the shard keys that the statement names; null for most statements. */
    default @Nullable KeySample keySample() {
        return null;
    }

    /** Whether it has the settings with which a dump starts. */
    default boolean restoresDump() {
        return false;
    }

    /** Whether sql_safe_updates is on. */
    default boolean safeUpdates() {
        return false;
    }
}
