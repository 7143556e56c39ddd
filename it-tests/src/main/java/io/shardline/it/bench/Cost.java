package io.shardline.it.bench;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What one endpoint achieved, and the CPU time that its proxy spent on each query. */
record Cost(double eventsPerSecond, double queriesPerSecond, double cpuMicrosPerQuery) {
    static Cost median(List<Cost> rounds) {
        return new Cost(
                median(rounds, Cost::eventsPerSecond),
                median(rounds, Cost::queriesPerSecond),
                median(rounds, Cost::cpuMicrosPerQuery));
    }

    static <T> double median(List<T> rounds, ToDoubleFunction<T> figure) {
        return Quantiles.median().compute(rounds.stream().mapToDouble(figure).toArray());
    }

    /** Holds for a run with one client. */
    double latencyMicros() {
        return 1e6 / queriesPerSecond;
    }
}
