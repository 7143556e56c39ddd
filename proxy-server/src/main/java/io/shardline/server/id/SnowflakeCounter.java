package io.shardline.server.id;

import java.time.Instant;
import java.util.random.RandomGenerator;

/** Composes one worker's ids: 41 bits of milliseconds, 10 of worker, 12 of sequence. Not thread-safe. */
final class SnowflakeCounter {
    static final int TIME_SHIFT = 22;
    static final int WORKERS = 1 << 10;
    static final int IDS_PER_MILLISECOND = 1 << 12;

    /** Part of the stored format: ids count milliseconds from here. */
    static final long EPOCH_MILLIS = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

    static final long LAST_MILLIS = EPOCH_MILLIS + (1L << 41) - 1;

    private final int worker;
    private final RandomGenerator random;
    private long lastMillis;
    private int nextSequence = IDS_PER_MILLISECOND;

    /** Starts after the last millisecond in which this worker id may have been used before. */
    SnowflakeCounter(int worker, long usedThroughMillis, RandomGenerator random) {
        this.worker = worker;
        this.lastMillis = usedThroughMillis;
        this.random = random;
    }

    long lastMillis() {
        return lastMillis;
    }

    /** How long the clock must still run before {@code count} consecutive ids can be taken; 0 if they can be now. */
    long millisToWait(long nowMillis, int count) {
        long earliest = nextSequence + count <= IDS_PER_MILLISECOND ? lastMillis : lastMillis + 1;
        return Math.max(0, earliest - nowMillis);
    }

    /** The first of {@code count} consecutive ids. Requires that there is nothing to wait for. */
    long take(long nowMillis, int count) {
        if (nowMillis > lastMillis) {
            lastMillis = nowMillis;
            // Starting each millisecond at 0 would, at low rates, put every row in one table under `mod`.
            nextSequence = random.nextInt(Math.min(IDS_PER_MILLISECOND / 2, IDS_PER_MILLISECOND - count + 1));
        }
        long first = (lastMillis - EPOCH_MILLIS) << TIME_SHIFT | (long) worker << 12 | nextSequence;
        nextSequence += count;
        return first;
    }
}
