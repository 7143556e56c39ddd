package io.shardline.config;

/** What a masked user reads in place of a column's value. */
public enum Mask {
    /** The first 3 characters and the last 4. */
    PHONE,
    /** The first character and the domain. */
    EMAIL,
    /** A keyed digest, which is equal for equal values. */
    HASH,
    NULL
}
