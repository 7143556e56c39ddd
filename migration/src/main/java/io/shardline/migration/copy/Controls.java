package io.shardline.migration.copy;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a flow's owner sets and reads. It outlasts each attempt to run the flow. */
final class Controls {
    private static final Logger LOG = LoggerFactory.getLogger(Flow.class);
    private static final int MAX_CHUNK = 8_000;
    private static final int CHUNKS_PER_SECOND = 20;
    private static final long RATE_WINDOW_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Count(long nanos, long rows) {}

    private final ReadWriteLock writers = new ReentrantReadWriteLock(true);
    private final Deque<Count> counts = new ArrayDeque<>();
    private volatile Throttle throttle = Throttle.DEFAULT;
    private volatile boolean paused;
    private volatile boolean read;
    private long nextChunkNanos = System.nanoTime();
    private boolean copied;
    private long rowsEstimated;
    private long changes;
    private @Nullable Long behindSinceMillis;
    private final Map<Cause, String> waits = new EnumMap<>(Cause.class);

    /** Who reports a wait, the most urgent first. */
    enum Cause {
        FAILURE,
        STREAM,
        COPY,
        LOST_POSITION
    }

    /** Chunks share it. */
    Lock chunkLock() {
        return writers.readLock();
    }

    /** Keeps out every other writer of the targets. */
    Lock roundLock() {
        return writers.writeLock();
    }

    Throttle throttle() {
        return throttle;
    }

    synchronized void throttle(Throttle wanted) {
        throttle = wanted;
        nextChunkNanos = System.nanoTime();
    }

    /** Whether clients read the targets. It never turns false again. */
    boolean isRead() {
        return read;
    }

    void expectReaders() {
        read = true;
    }

    boolean isPaused() {
        return paused;
    }

    void pause(boolean wanted) {
        paused = wanted;
    }

    /** Books a chunk under the rate limit, and gives its rows; 0 if it is too early for one. */
    synchronized int bookChunk() {
        long rate = throttle.rowsPerSecond();
        long now = System.nanoTime();
        if (rate == 0) {
            return MAX_CHUNK;
        }
        if (now - nextChunkNanos < 0) {
            return 0;
        }
        int rows = (int) Math.max(1, Math.min(MAX_CHUNK, rate / CHUNKS_PER_SECOND));
        long nanos = TimeUnit.SECONDS.toNanos(rows) / rate;
        nextChunkNanos = Math.max(nextChunkNanos, now - nanos) + nanos;
        return rows;
    }

    /** Gives back what a chunk did not use. */
    synchronized void refund(int rows) {
        long rate = throttle.rowsPerSecond();
        nextChunkNanos -= rate == 0 ? 0 : TimeUnit.SECONDS.toNanos(rows) / rate;
    }

    /** @param what null when the wait is over */
    synchronized void waitingFor(Cause cause, @Nullable String what) {
        if (what == null) {
            waits.remove(cause);
        } else if (!what.equals(waits.put(cause, what)) && cause != Cause.FAILURE) {
            LOG.info("Waiting for {}", what);
        }
    }

    synchronized void estimate(long rows) {
        rowsEstimated = rows;
    }

    /** @param behindSince when the oldest change that may be missing was made; null if none is */
    synchronized void report(boolean copyDone, long rows, long moreChanges, @Nullable Long behindSince) {
        copied = copyDone;
        changes += moreChanges;
        behindSinceMillis = behindSince;
        long now = System.nanoTime();
        if (!counts.isEmpty() && rows < counts.getLast().rows()) {
            counts.clear();
        }
        counts.add(new Count(now, rows));
        while (now - counts.getFirst().nanos() > RATE_WINDOW_NANOS) {
            counts.removeFirst();
        }
    }

    synchronized Progress progress() {
        Count first = counts.peekFirst();
        long rows = first == null ? 0 : counts.getLast().rows();
        double rate = first == null || copied
                ? 0
                : (rows - first.rows()) * 1e9 / Math.max(1, System.nanoTime() - first.nanos());
        long estimate = copied ? rows : Math.max(rows, rowsEstimated);
        return new Progress(
                copied,
                rows,
                estimate,
                rate,
                changes,
                Duration.ofMillis(
                        behindSinceMillis == null ? 0 : Math.max(0, System.currentTimeMillis() - behindSinceMillis)),
                copied ? Duration.ZERO : rate == 0 ? null : Duration.ofMillis((long) ((estimate - rows) * 1000 / rate)),
                waits.values().stream().findFirst().orElse(null));
    }
}
