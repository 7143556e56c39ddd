package io.shardline.config;

/** What a user may do, in ascending order. */
public enum Access {
    READ_ONLY,
    READ_WRITE,
    ADMIN
}
