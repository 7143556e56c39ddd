package io.shardline.server.stats;

import io.shardline.server.metrics.Seconds;
import java.util.concurrent.atomic.AtomicLongArray;

/** A histogram that one thread writes and any may read. Unlike the library's, it needs no atomic instruction. */
final class Latencies {
    private static final long[] BOUNDS = Seconds.LATENCY_BUCKETS.stream()
            .mapToLong(seconds -> Math.round(seconds * 1e9))
            .toArray();

    /** The last takes what lies above every bound. */
    static final int BUCKETS = BOUNDS.length + 1;

    private static final int SUM = BUCKETS;
    private static final int ERRORS = BUCKETS + 1;

    private final AtomicLongArray cells = new AtomicLongArray(ERRORS + 1);

    void add(long nanos, boolean failed) {
        int bucket = 0;
        while (bucket < BOUNDS.length && nanos > BOUNDS[bucket]) {
            bucket++;
        }
        raise(bucket, 1);
        raise(SUM, nanos);
        if (failed) {
            raise(ERRORS, 1);
        }
    }

    private void raise(int cell, long by) {
        cells.setOpaque(cell, cells.getPlain(cell) + by);
    }

    long inBucket(int bucket) {
        return cells.get(bucket);
    }

    long nanos() {
        return cells.get(SUM);
    }

    long errors() {
        return cells.get(ERRORS);
    }
}
