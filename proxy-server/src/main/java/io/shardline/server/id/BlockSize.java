package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.SECONDS;

/** How many ids to fetch at once: enough for some seconds at the current rate. Not thread-safe. */
final class BlockSize {
    static final long SMALLEST = 100;
    static final long LARGEST = 1_000_000;

    private static final long TOO_SOON = SECONDS.toNanos(5);
    private static final long TOO_LATE = SECONDS.toNanos(60);

    private long size = SMALLEST;
    private boolean fetched;
    private long fetchedAt;

    /**
     * The size of a block fetched now.
     *
     * @param idsLeft what the column's type still holds; only a part is taken, since a crash loses it
     */
    long next(long nowNanos, long idsLeft) {
        if (fetched && nowNanos - fetchedAt < TOO_SOON) {
            size = Math.min(LARGEST, size * 2);
        } else if (fetched && nowNanos - fetchedAt > TOO_LATE) {
            size = Math.max(SMALLEST, size / 2);
        }
        fetched = true;
        fetchedAt = nowNanos;
        return Math.max(1, Math.min(size, idsLeft / 16));
    }

    /** Starts small again after a block was lost, so that repeated losses do not use up the column. */
    void reset() {
        size = SMALLEST;
        fetched = false;
    }
}
