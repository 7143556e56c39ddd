package io.shardline.server.stats;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.shardline.server.metrics.Seconds;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Adds up the loops' latencies at each scrape. */
final class StatementCollector extends Collector {
    private static final String DURATION = "shardline_statement_duration_seconds";
    private static final List<String> TIER = List.of("tier");

    private final Collection<LoopCounts> loops;
    private final SlowLog slowLog;

    StatementCollector(Collection<LoopCounts> loops, SlowLog slowLog) {
        this.loops = loops;
        this.slowLog = slowLog;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        List<MetricFamilySamples.Sample> samples = new ArrayList<>();
        CounterMetricFamily errors = new CounterMetricFamily(
                "shardline_statement_errors_total", "Clients' statements that ended in an error.", TIER);
        for (Tier tier : Tier.values()) {
            List<Latencies> parts =
                    loops.stream().map(loop -> loop.latencies(tier)).toList();
            addHistogram(tier.label(), parts, samples);
            errors.addMetric(List.of(tier.label()), (double)
                    parts.stream().mapToLong(Latencies::errors).sum());
        }
        return List.of(
                new MetricFamilySamples(
                        DURATION, Type.HISTOGRAM, "Time that a client's statement took in all.", samples),
                errors,
                new CounterMetricFamily(
                        "shardline_slow_log_dropped_total",
                        "Slow statements that could not be written to the slow log.",
                        (double) slowLog.dropped()));
    }

    private static void addHistogram(String tier, List<Latencies> parts, List<MetricFamilySamples.Sample> samples) {
        double count = 0;
        for (int bucket = 0; bucket < Latencies.BUCKETS; bucket++) {
            for (Latencies part : parts) {
                count += (double) part.inBucket(bucket);
            }
            double bound =
                    bucket + 1 < Latencies.BUCKETS ? Seconds.LATENCY_BUCKETS.get(bucket) : Double.POSITIVE_INFINITY;
            samples.add(new MetricFamilySamples.Sample(
                    DURATION + "_bucket", List.of("tier", "le"), List.of(tier, doubleToGoString(bound)), count));
        }
        double sum = Seconds.of(parts.stream().mapToLong(Latencies::nanos).sum());
        samples.add(new MetricFamilySamples.Sample(DURATION + "_count", TIER, List.of(tier), count));
        samples.add(new MetricFamilySamples.Sample(DURATION + "_sum", TIER, List.of(tier), sum));
    }
}
