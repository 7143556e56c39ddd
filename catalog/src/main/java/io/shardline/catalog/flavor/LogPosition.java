package io.shardline.catalog.flavor;

/** A point in a primary's binary log. */
public sealed interface LogPosition permits DomainPosition, GtidSet, FilePosition {
    /** Whether every transaction up to {@code other} lies within this position. False if they cannot be compared. */
    boolean covers(LogPosition other);
}
