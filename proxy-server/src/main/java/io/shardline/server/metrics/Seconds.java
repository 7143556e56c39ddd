package io.shardline.server.metrics;

/** Prometheus's unit of time. */
final class Seconds {
    private Seconds() {}

    static double of(long nanos) {
        return nanos / 1e9;
    }
}
