package io.shardline.server.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import java.util.List;
import java.util.function.Supplier;

/** Reads the state of the replicas at each scrape. */
final class ReplicaCollector extends Collector {
    private static final List<String> LABELS = List.of("server", "address");

    private final Supplier<List<ReplicaStatus>> replicas;

    ReplicaCollector(Supplier<List<ReplicaStatus>> replicas) {
        this.replicas = replicas;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        GaugeMetricFamily inRotation =
                new GaugeMetricFamily("shardline_replica_in_rotation", "1 if a replica takes reads, else 0.", LABELS);
        GaugeMetricFamily lag = new GaugeMetricFamily(
                "shardline_replica_lag_seconds", "How far a replica is behind its primary.", LABELS);
        for (ReplicaStatus replica : replicas.get()) {
            List<String> labels = List.of(replica.server(), replica.address().toString());
            inRotation.addMetric(labels, replica.inRotation() ? 1 : 0);
            lag.addMetric(labels, Seconds.of(replica.lag().toNanos()));
        }
        return List.of(inRotation, lag);
    }
}
