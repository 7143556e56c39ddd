package io.shardline.it.bench;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What one endpoint achieved, and the CPU time that its proxy spent on each query. */
record Cost(double queriesPerSecond, double cpuMicrosPerQuery, double p99Millis) {
    static Cost median(List<Cost> rounds) {
        return new Cost(
                median(rounds, Cost::queriesPerSecond),
                median(rounds, Cost::cpuMicrosPerQuery),
                median(rounds, Cost::p99Millis));
    }

    private static double median(List<Cost> rounds, ToDoubleFunction<Cost> figure) {
        return Quantiles.median().compute(rounds.stream().mapToDouble(figure).toArray());
    }
}
