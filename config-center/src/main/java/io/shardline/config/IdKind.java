package io.shardline.config;

/** Where generated ids come from. */
public enum IdKind {
    SEGMENT,
    SNOWFLAKE,
    UUID,
    REDIS
}
