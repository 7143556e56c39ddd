package io.shardline.catalog.move;

import java.util.Locale;

/** How far a move has come. The names are stored. */
public enum Phase {
    /** The shadows may not exist yet. */
    PREPARING,
    COPYING,
    VERIFYING,
    /** The shadows are verified, and follow the old tables. */
    READY,
    /** A cutover is about to be tried: proxies open their pools and watch the record closely. */
    NEAR,
    /** Statements are held, and the old tables may be fenced. */
    HOLDING,
    /** Past the commit point, but the new placements may not be recorded yet. */
    COMMITTED,
    /** The new rules are live, and the old tables are kept for a rollback. */
    SWITCHED,
    FINISHED,
    CANCELLED;

    /** Whether the new rules are the ones to run. */
    public boolean isCommitted() {
        return this == COMMITTED || this == SWITCHED || this == FINISHED;
    }

    /** Whether neither set of rules can be relied on to find its tables. */
    public boolean isPause() {
        return this == HOLDING || this == COMMITTED;
    }

    /** Whether someone must hold the {@link Pause}. */
    public boolean isCutover() {
        return this == NEAR || isPause();
    }

    /** Whether nothing happens until the operator acts, so that every copy of the record can be believed. */
    public boolean isAtRest() {
        return this == SWITCHED || isOver();
    }

    public boolean isOver() {
        return this == FINISHED || this == CANCELLED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
