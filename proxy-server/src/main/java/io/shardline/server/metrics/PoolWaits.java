package io.shardline.server.metrics;

/**
 * The times that statements found no idle connection in a pool, since it was opened.
 *
 * @param failures those that ended without a connection
 */
public record PoolWaits(long count, long failures, long nanos) {
    public static final PoolWaits NONE = new PoolWaits(0, 0, 0);

    public PoolWaits plus(long waitedNanos, boolean failed) {
        return new PoolWaits(count + 1, failures + (failed ? 1 : 0), nanos + waitedNanos);
    }
}
