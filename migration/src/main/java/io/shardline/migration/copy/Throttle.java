package io.shardline.migration.copy;

import java.time.Duration;

/**
 * How hard a copy may work. Changes are applied as fast as they come.
 *
 * @param rowsPerSecond 0 for no limit
 * @param maxReplicaLag the copy waits while a replica of a source or target server is further behind
 * @param threads chunks, and batches of changes, that are written at once; read when the flow starts
 */
public record Throttle(long rowsPerSecond, Duration maxReplicaLag, int threads) {
    public static final int MAX_THREADS = 16;
    public static final Throttle DEFAULT = new Throttle(0, Duration.ofSeconds(2), 4);

    public Throttle {
        if (rowsPerSecond < 0 || maxReplicaLag.isNegative() || threads < 1 || threads > MAX_THREADS) {
            throw new IllegalArgumentException(
                    "the rate and the lag cannot be negative, and the threads must be from 1 to " + MAX_THREADS);
        }
    }
}
