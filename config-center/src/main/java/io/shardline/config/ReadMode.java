package io.shardline.config;

/** Which writes a read must see, in ascending strictness. */
public enum ReadMode {
    /** Those older than the server's {@code max-lag}. */
    EVENTUAL,
    /** Those that this proxy acknowledged. */
    PINNED,
    /** Those that any proxy acknowledged. The default. */
    FRESH,
    /** All: the read runs on the primary. */
    PRIMARY
}
