package io.shardline.server.metrics;

import com.google.common.collect.Maps;
import io.prometheus.client.Collector;
import io.prometheus.client.CollectorRegistry;
import io.prometheus.client.Counter;
import io.prometheus.client.Gauge;
import io.prometheus.client.GaugeMetricFamily;
import io.prometheus.client.Histogram;
import io.prometheus.client.exporter.common.TextFormat;
import io.shardline.config.RulesDocument;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.io.IOException;
import java.io.Writer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Every metric of one proxy, in a registry of its own so that several proxies can share a JVM. */
public final class ProxyMetrics {
    /** The media type of what {@link #writeTo} writes. */
    public static final String CONTENT_TYPE = TextFormat.CONTENT_TYPE_004;

    private final CollectorRegistry registry = new CollectorRegistry();
    private final ShardSeries shards = new ShardSeries(registry);
    private final FaultSeries faults = new FaultSeries(registry);
    private final Counter deadlocks = Counter.build(
                    "shardline_deadlocks_total", "Deadlocks across servers that were broken.")
            .register(registry);
    private final Histogram routing = stage("shardline_routing_duration_seconds", "Time spent routing a statement.");
    private final Histogram merging =
            stage("shardline_merge_duration_seconds", "Time spent merging the rows of several shards.");
    private final Counter gatheredRows = Counter.build(
                    "shardline_gathered_rows_total", "Rows that the proxy stored for a later step of their statement.")
            .register(registry);
    private final Counter gatheredBytes = Counter.build("shardline_gathered_bytes_total", "The size of those rows.")
            .register(registry);
    private final Histogram evaluating = stage(
            "shardline_gather_duration_seconds", "Time spent loading gathered rows into a server and querying them.");
    private final Gauge clients = Gauge.build("shardline_client_connections", "Open client connections.")
            .register(registry);
    private final Counter acceptedClients = Counter.build(
                    "shardline_clients_accepted_total", "Client connections accepted.")
            .register(registry);
    private final RulesCollector rules = new RulesCollector().register(registry);
    private final Gauge driftedTables = Gauge.build(
                    "shardline_schema_drifted_tables",
                    "Logical tables whose physical tables differ in their definitions.")
            .register(registry);
    private final Gauge unfinishedChanges = Gauge.build(
                    "shardline_schema_unfinished_changes", "Tables whose last schema change reached only some shards.")
            .register(registry);

    private volatile Supplier<Map<String, PrimaryStatus>> primaries = Map::of;
    private volatile Supplier<List<ReplicaStatus>> replicas = List::of;
    private volatile Supplier<List<PoolStatus>> pools = List::of;
    private volatile Supplier<List<PoolStatus>> reservedPools = List::of;

    public ProxyMetrics() {
        registry.register(new JvmCollector());
    }

    private Histogram stage(String name, String help) {
        return Histogram.build(name, help)
                .buckets(.000005, .00001, .000025, .0001, .00025, .001, .0025, .01, .025, .1, .25, 1, 10)
                .withoutExemplars()
                .register(registry);
    }

    /** Creates the series of new shards, drops those of removed ones, and takes the slow-query threshold. */
    public void reconfigure(Topology topology) {
        faults.reconfigure(topology.rules().servers().keySet());
        shards.reconfigure(
                topology.databases().stream()
                        .flatMap(database -> database.shards().stream())
                        .toList(),
                topology.rules().proxy().slowQuery().toNanos());
    }

    public ShardMeters shard(Shard shard, Role role) {
        return shards.meters(shard, role);
    }

    public void pinnedRead(Shard shard) {
        shards.pinnedRead(shard);
    }

    public void routed(long nanos) {
        routing.observe(Seconds.of(nanos));
    }

    public void merged(long nanos) {
        merging.observe(Seconds.of(nanos));
    }

    public void gathered(long rows, long bytes) {
        gatheredRows.inc((double) rows);
        gatheredBytes.inc((double) bytes);
    }

    public void evaluated(long nanos) {
        evaluating.observe(Seconds.of(nanos));
    }

    public void clientConnected() {
        clients.inc();
        acceptedClients.inc();
    }

    public void clientDisconnected() {
        clients.dec();
    }

    /** Call once. The supplier runs on an HTTP thread at each scrape. */
    public void watchPools(Supplier<List<PoolStatus>> pools) {
        this.pools = pools;
        registry.register(new PoolCollector(pools, shards::shards));
    }

    /** Call once. The supplier runs on an HTTP thread at each scrape. */
    public void watchReplicas(Supplier<List<ReplicaStatus>> replicas) {
        this.replicas = replicas;
        registry.register(new ReplicaCollector(replicas));
    }

    /** Call once. The supplier runs on an HTTP thread at each scrape. */
    public void watchReservedPools(Supplier<List<PoolStatus>> pools) {
        reservedPools = pools;
        watch(() -> PoolCollector.connections(
                "shardline_gather_connections",
                "Open connections to a node that are reserved for gathering.",
                pools.get()));
    }

    /** Call once. The supplier gives the health of each server. */
    public void watchPrimaries(Supplier<Map<String, PrimaryStatus>> statuses) {
        primaries = statuses;
        registry.register(new HealthCollector(statuses, shards::shards));
    }

    /** Call once. The supplier says whether the file or etcd that holds the rules can be read. */
    public void watchRulesStore(BooleanSupplier readable) {
        watch(() -> new GaugeMetricFamily(
                "shardline_rules_store_up", "1 if the rules can be read, else 0.", readable.getAsBoolean() ? 1 : 0));
    }

    /** The collector runs on an HTTP thread at each scrape. */
    public void register(Collector collector) {
        registry.register(collector);
    }

    private void watch(Supplier<GaugeMetricFamily> family) {
        registry.register(new Collector() {
            @Override
            public List<MetricFamilySamples> collect() {
                return List.of(family.get());
            }
        });
    }

    public void promoted(String server) {
        faults.promoted(server);
    }

    public void recoveredBranch(String server, boolean committed) {
        faults.recoveredBranch(server, committed);
    }

    public void unresolvedBranches(String server, List<UnresolvedBranch> branches) {
        faults.unresolvedBranches(server, branches);
    }

    public void deadlockBroken() {
        deadlocks.inc();
    }

    public void schemaDrift(int drifted, int unfinished) {
        driftedTables.set(drifted);
        unfinishedChanges.set(unfinished);
    }

    public void rulesAccepted(RulesDocument.Text text) {
        rules.accepted(text);
    }

    /** An edit that is rejected {@code again} counts once. */
    public void rulesRejected(long version, String reason, boolean again) {
        rules.rejected(version, reason, again);
    }

    public RulesStatus rules() {
        return rules.status();
    }

    public ShardTraffic traffic(Shard shard) {
        return shards.traffic(shard);
    }

    public Map<String, PrimaryStatus> primaries() {
        return primaries.get();
    }

    public Set<String> serversUp() {
        return Maps.filterValues(primaries(), PrimaryStatus::isUp).keySet();
    }

    public List<ReplicaStatus> replicas() {
        return replicas.get();
    }

    public List<PoolStatus> pools() {
        return pools.get();
    }

    public List<PoolStatus> reservedPools() {
        return reservedPools.get();
    }

    public List<UnresolvedBranch> unresolvedBranches() {
        return faults.unresolvedBranches();
    }

    /** Writes every series in Prometheus's text format. */
    public void writeTo(Writer writer) throws IOException {
        var families = Collections.list(registry.metricFamilySamples());
        families.sort(Comparator.comparing(family -> family.name));
        // The library adds a _created series to each counter, which only doubles what a server must store.
        families.forEach(family -> family.samples.removeIf(sample -> sample.name.equals(family.name + "_created")));
        TextFormat.write004(writer, Collections.enumeration(families));
    }
}
