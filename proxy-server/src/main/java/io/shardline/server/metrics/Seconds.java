package io.shardline.server.metrics;

import java.util.List;

/** Prometheus's unit of time. */
public final class Seconds {
    /** The bounds of the histograms of statements. The alert on slow queries needs the one at 2. */
    public static final List<Double> LATENCY_BUCKETS =
            List.of(.0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1., 2., 2.5, 5., 10., 30.);

    private Seconds() {}

    public static double of(long nanos) {
        return nanos / 1e9;
    }
}
