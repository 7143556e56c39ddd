package io.shardline.routing.plan;

import io.shardline.routing.lex.SessionReference;

/** What routing may know of a client's session. */
public interface SessionView {
    PlanContext context();

    /** An SQL expression for the value that the reference has in this session. */
    byte[] sqlFor(SessionReference reference);

    /** LAST_INSERT_ID(), unsigned. */
    long lastInsertId();

    /** The session's sql_select_limit, or -1 for none. */
    long selectLimit();

    /** Whether the statement is part of a longer transaction, and so may read old snapshots. */
    boolean inTransaction();

    int divPrecisionIncrement();

    /** Whether the statement will run under REPEATABLE READ or SERIALIZABLE, whose locking reads keep new rows out. */
    boolean locksGaps();
}
