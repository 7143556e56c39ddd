package io.shardline.migration.verify;

/** How closely rows are compared. */
public enum Level {
    COUNT,
    AGGREGATE,
    CHECKSUM
}
