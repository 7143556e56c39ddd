package io.shardline.server.metrics;

import com.google.common.primitives.Doubles;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Histogram;
import io.shardline.routing.schema.Shard;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The counters that exist for each shard: at zero from when the rules name it, until they no longer do. */
final class ShardSeries {
    private static final String[] LABELS = {"database", "shard", "role"};

    private record Meters(ShardMeters primary, ShardMeters replica, Counter.Child pinnedReads) {}

    private final Counter queries;
    private final Counter errors;
    private final Counter slowQueries;
    private final Histogram latency;
    private final Counter pinnedReads;

    /** Not exported: takes what statements still record for a shard that an edit has just removed. */
    private final Meters discarded;

    private volatile Map<Shard, Meters> meters = Map.of();

    ShardSeries(CollectorRegistry registry) {
        queries = counter("shardline_queries_total", "Statements sent to a shard.", LABELS)
                .register(registry);
        errors = counter("shardline_query_errors_total", "Statements that failed on a shard.", LABELS)
                .register(registry);
        slowQueries = counter(
                        "shardline_slow_queries_total", "Statements that took a shard slow-query or longer.", LABELS)
                .register(registry);
        latency = Histogram.build("shardline_query_duration_seconds", "Time that a shard took to answer a statement.")
                .labelNames(LABELS)
                .buckets(Doubles.toArray(Seconds.LATENCY_BUCKETS))
                .withoutExemplars()
                .register(registry);
        pinnedReads = counter(
                        "shardline_pinned_reads_total",
                        "Reads sent to the primary because no replica in rotation had the writes they must see.",
                        "database",
                        "shard")
                .register(registry);
        Counter.Child nowhere = new Counter.Child();
        Histogram.Child noLatency = Histogram.build("unused", "unused").create().labels();
        ShardMeters unused = new ShardMeters(nowhere, nowhere, nowhere, noLatency, Long.MAX_VALUE);
        discarded = new Meters(unused, unused, nowhere);
    }

    private static Counter.Builder counter(String name, String help, String... labels) {
        return Counter.build(name, help).labelNames(labels).withoutExemplars();
    }

    ShardMeters meters(Shard shard, Role role) {
        Meters found = meters.getOrDefault(shard, discarded);
        return role == Role.PRIMARY ? found.primary() : found.replica();
    }

    void pinnedRead(Shard shard) {
        meters.getOrDefault(shard, discarded).pinnedReads().inc();
    }

    ShardTraffic traffic(Shard shard) {
        Meters found = meters.get(shard);
        if (found == null) {
            return new ShardTraffic(0, 0, 0, 0, 0, 0);
        }
        ShardMeters primary = found.primary();
        ShardMeters replica = found.replica();
        return new ShardTraffic(
                primary.queries() + replica.queries(),
                replica.queries(),
                (long) found.pinnedReads().get(),
                primary.errors() + replica.errors(),
                primary.slowQueries() + replica.slowQueries(),
                primary.seconds() + replica.seconds());
    }

    Set<Shard> shards() {
        return meters.keySet();
    }

    synchronized void reconfigure(Collection<Shard> shards, long slowNanos) {
        // A shard that moves to another server or schema keeps its labels, and so its counts.
        Set<List<String>> kept = shards.stream().map(ShardSeries::labels).collect(Collectors.toSet());
        meters.keySet().stream().filter(old -> !kept.contains(labels(old))).forEach(this::remove);
        Map<Shard, Meters> next = new HashMap<>();
        for (Shard shard : shards) {
            next.put(
                    shard,
                    new Meters(
                            create(shard, Role.PRIMARY, slowNanos),
                            create(shard, Role.REPLICA, slowNanos),
                            pinnedReads.labels(shard.database(), shard.name())));
        }
        meters = next;
    }

    private ShardMeters create(Shard shard, Role role, long slowNanos) {
        String[] labels = labels(shard, role);
        return new ShardMeters(
                queries.labels(labels),
                errors.labels(labels),
                slowQueries.labels(labels),
                latency.labels(labels),
                slowNanos);
    }

    private void remove(Shard shard) {
        pinnedReads.remove(shard.database(), shard.name());
        for (Role role : Role.values()) {
            List.of(queries, errors, slowQueries, latency).forEach(family -> family.remove(labels(shard, role)));
        }
    }

    private static List<String> labels(Shard shard) {
        return List.of(shard.database(), shard.name());
    }

    private static String[] labels(Shard shard, Role role) {
        return new String[] {shard.database(), shard.name(), role.label()};
    }
}
