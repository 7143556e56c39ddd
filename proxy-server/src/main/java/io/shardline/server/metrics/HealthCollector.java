package io.shardline.server.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.routing.schema.Shard;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads the health of the primaries at each scrape, and reports it by server and by shard. */
final class HealthCollector extends Collector {
    private final Supplier<Map<String, PrimaryStatus>> primaries;
    private final Supplier<? extends Collection<Shard>> shards;

    HealthCollector(Supplier<Map<String, PrimaryStatus>> primaries, Supplier<? extends Collection<Shard>> shards) {
        this.primaries = primaries;
        this.shards = shards;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        Map<String, PrimaryStatus> health = primaries.get();
        GaugeMetricFamily byServer = new GaugeMetricFamily(
                "shardline_primary_up", "1 if a server has a primary that answers, else 0.", List.of("server"));
        health.forEach((server, status) -> byServer.addMetric(List.of(server), status.isUp() ? 1 : 0));
        GaugeMetricFamily byShard = new GaugeMetricFamily(
                "shardline_shard_up", "The same for the server of a shard.", List.of("database", "shard", "server"));
        for (Shard shard : shards.get()) {
            PrimaryStatus status = health.get(shard.server());
            if (status != null) {
                byShard.addMetric(List.of(shard.database(), shard.name(), shard.server()), status.isUp() ? 1 : 0);
            }
        }
        return List.of(byServer, byShard);
    }
}
