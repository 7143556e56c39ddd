package io.shardline.config;

/** How a table is picked within a shard. */
public enum TableFunction {
    HASH,
    MOD
}
