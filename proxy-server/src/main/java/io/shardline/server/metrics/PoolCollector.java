package io.shardline.server.metrics;

import io.prometheus.client.Collector;
import io.prometheus.client.CounterMetricFamily;
import io.prometheus.client.GaugeMetricFamily;
import io.shardline.routing.schema.Shard;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** Reads the backend pools at each scrape, and reports them by node and by shard. */
final class PoolCollector extends Collector {
    private final Supplier<List<PoolStatus>> pools;
    private final Supplier<? extends Collection<Shard>> shards;

    PoolCollector(Supplier<List<PoolStatus>> pools, Supplier<? extends Collection<Shard>> shards) {
        this.pools = pools;
        this.shards = shards;
    }

    @Override
    public List<MetricFamilySamples> collect() {
        List<PoolStatus> statuses = pools.get();
        GaugeMetricFamily connections =
                connections("shardline_pool_connections", "Open connections to a node.", statuses);
        List<String> nodeLabels = List.of("server", "role", "address");
        GaugeMetricFamily waiting = new GaugeMetricFamily(
                "shardline_pool_waiting", "Statements that wait for a connection to a node.", nodeLabels);
        GaugeMetricFamily limit =
                new GaugeMetricFamily("shardline_pool_limit", "Most connections allowed to a node.", nodeLabels);
        CounterMetricFamily waits = new CounterMetricFamily(
                "shardline_pool_waits_total", "Times that a statement found no idle connection.", nodeLabels);
        CounterMetricFamily waited =
                new CounterMetricFamily("shardline_pool_wait_seconds_total", "Time spent in those waits.", nodeLabels);
        CounterMetricFamily failures = new CounterMetricFamily(
                "shardline_pool_wait_failures_total", "Waits that ended without a connection.", nodeLabels);
        for (PoolStatus pool : statuses) {
            List<String> node =
                    List.of(pool.server(), pool.role().label(), pool.address().toString());
            waiting.addMetric(node, pool.waiting());
            limit.addMetric(node, pool.limit());
            waits.addMetric(node, (double) pool.waits().count());
            waited.addMetric(node, Seconds.of(pool.waits().nanos()));
            failures.addMetric(node, (double) pool.waits().failures());
        }
        return List.of(connections, waiting, limit, waits, waited, failures, byShard(statuses));
    }

    static GaugeMetricFamily connections(String name, String help, List<PoolStatus> statuses) {
        GaugeMetricFamily family = new GaugeMetricFamily(name, help, List.of("server", "role", "address", "state"));
        for (PoolStatus pool : statuses) {
            String role = pool.role().label();
            family.addMetric(List.of(pool.server(), role, pool.address().toString(), "idle"), pool.idle());
            family.addMetric(List.of(pool.server(), role, pool.address().toString(), "busy"), pool.busy());
        }
        return family;
    }

    private GaugeMetricFamily byShard(List<PoolStatus> statuses) {
        GaugeMetricFamily family = new GaugeMetricFamily(
                "shardline_backend_connections",
                "Open connections that can serve a shard. Shards on one server share them.",
                List.of("database", "shard", "role", "state"));
        for (Shard shard : shards.get()) {
            for (Role role : Role.values()) {
                int idle = 0;
                int busy = 0;
                for (PoolStatus pool : statuses) {
                    if (pool.role() == role && pool.server().equals(shard.server())) {
                        idle += pool.idle();
                        busy += pool.busy();
                    }
                }
                family.addMetric(List.of(shard.database(), shard.name(), role.label(), "idle"), idle);
                family.addMetric(List.of(shard.database(), shard.name(), role.label(), "busy"), busy);
            }
        }
        return family;
    }
}
