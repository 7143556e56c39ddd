package io.shardline.server.metrics;

import io.prometheus.client.Counter;
import io.prometheus.client.Histogram;

/** The series of one shard in one role, looked up once so that recording builds no labels. */
public final class ShardMeters {
    private final Counter.Child queries;
    private final Counter.Child errors;
    private final Counter.Child slowQueries;
    private final Histogram.Child latency;
    private final long slowNanos;

    ShardMeters(
            Counter.Child queries,
            Counter.Child errors,
            Counter.Child slowQueries,
            Histogram.Child latency,
            long slowNanos) {
        this.queries = queries;
        this.errors = errors;
        this.slowQueries = slowQueries;
        this.latency = latency;
        this.slowNanos = slowNanos;
    }

    /** Counts one statement that was sent to the shard. */
    public void record(long nanos, boolean failed) {
        queries.inc();
        latency.observe(Seconds.of(nanos));
        if (failed) {
            errors.inc();
        }
        if (nanos >= slowNanos) {
            slowQueries.inc();
        }
    }

    long queries() {
        return (long) queries.get();
    }

    long errors() {
        return (long) errors.get();
    }

    long slowQueries() {
        return (long) slowQueries.get();
    }

    double seconds() {
        return latency.get().sum;
    }
}
