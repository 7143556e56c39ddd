package io.shardline.config;

/** Where the values of an AUTO_INCREMENT column come from. */
public enum IdKind {
    SEGMENT,
    SNOWFLAKE
}
