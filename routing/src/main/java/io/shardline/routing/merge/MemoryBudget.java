package io.shardline.routing.merge;

import io.shardline.protocol.ErrorCode;

/** Counts the rows that one merge holds in memory, and declines it when they pass the limit. */
final class MemoryBudget {
    private static final int LIMIT_MIB = 64;

    private long used;

    /** Counts {@code bytes} as held for {@code purpose}, such as "sorting the groups". */
    void take(long bytes, String purpose) {
        used += bytes;
        if (used > LIMIT_MIB * 1024L * 1024L) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    purpose + " needs more than " + LIMIT_MIB + " MiB in the proxy");
        }
    }

    void release(long bytes) {
        used -= bytes;
    }
}
