package io.shardline.config;

/** How a table is picked within a shard. */
public enum TableFunction {
    HASH,
    MOD,
    /** The remainder by the number of tables on a shard, even of a column whose remainder has picked the shard. */
    SEPARATE_MOD,
    INTERVAL
}
