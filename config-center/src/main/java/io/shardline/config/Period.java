package io.shardline.config;

/** The calendar unit that an interval layout deals to its shards in turn. */
public enum Period {
    DAY,
    WEEK,
    MONTH,
    YEAR
}
