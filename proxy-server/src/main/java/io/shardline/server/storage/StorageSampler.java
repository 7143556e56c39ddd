package io.shardline.server.storage;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks each primary for its sizes every 10 s, or less often where that would take over 1% of the time. */
public final class StorageSampler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StorageSampler.class);
    private static final long LEAST_PAUSE = SECONDS.toNanos(10);
    private static final long LONGEST_PAUSE = MINUTES.toNanos(10);
    private static final int PAUSE_PER_WORK = 100;
    private static final long REFRESH_WAIT_SECONDS = 5;

    /** Used only by the thread. */
    private static final class Watch {
        final DiskHistory history = new DiskHistory();
        long due = System.nanoTime();
        boolean failing;
    }

    private final Supplier<Topology> topology;
    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-storage");
    private final Map<String, Watch> watches = new HashMap<>();
    private final Map<String, Storage.Measured> latest = new ConcurrentHashMap<>();

    /** Not yet started, so it can serve every caller that arrives meanwhile. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Void> queuedRefresh;

    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public StorageSampler(Supplier<Topology> topology, ControlPools pools, ProxyMetrics metrics) {
        this.topology = topology;
        this.pools = pools;
        this.metrics = metrics;
        metrics.register(new StorageCollector(this::latest));
        thread.scheduleWithFixedDelay(() -> sample(false), 1, 1, SECONDS);
    }

    public Storage latest() {
        return new Storage(topology.get(), Map.copyOf(latest));
    }

    /** Completes when every server that is up has been sampled anew, or after a few seconds. */
    public synchronized CompletableFuture<Void> refresh() {
        if (queuedRefresh == null) {
            queuedRefresh = CompletableFuture.runAsync(
                    () -> {
                        synchronized (this) {
                            queuedRefresh = null;
                        }
                        sample(true);
                    },
                    thread);
        }
        return queuedRefresh.copy().completeOnTimeout(null, REFRESH_WAIT_SECONDS, SECONDS);
    }

    private void sample(boolean all) {
        Topology now = topology.get();
        Map<String, ServerRule> servers = now.rules().servers();
        watches.keySet().retainAll(servers.keySet());
        latest.keySet().retainAll(servers.keySet());
        Set<String> up = metrics.serversUp();
        for (ServerRule server : servers.values()) {
            Watch watch = watches.computeIfAbsent(server.name(), name -> new Watch());
            if ((all || System.nanoTime() - watch.due >= 0) && up.contains(server.name())) {
                sample(server, watch, now);
            }
        }
    }

    private void sample(ServerRule server, Watch watch, Topology now) {
        List<String> schemas = now.databases().stream()
                .flatMap(database -> database.shards().stream())
                .filter(shard -> shard.server().equals(server.name()))
                .map(Shard::schema)
                .toList();
        long pause = LEAST_PAUSE;
        try (Connection primary = pools.source(server, server.primary()).getConnection()) {
            long start = System.nanoTime();
            Jdbc jdbc = new Jdbc(primary);
            ServerSample sample = ServerSample.read(jdbc, schemas);
            Long free = server.diskBytes() > 0 ? null : FreeSpace.of(jdbc, server.primary());
            long end = System.nanoTime();
            pause = Math.min(LONGEST_PAUSE, Math.max(pause, (end - start) * PAUSE_PER_WORK));
            latest.put(
                    server.name(),
                    new Storage.Measured(sample, watch.history.add(server, sample.tableAndLogBytes(), free, end)));
            watch.failing = false;
        } catch (SQLException | RuntimeException e) {
            if (!watch.failing && !thread.isShutdown()) {
                LOG.warn("Cannot read the sizes of the tables on server {}: {}", server.name(), e.getMessage());
            }
            watch.failing = true;
        }
        watch.due = System.nanoTime() + pause;
    }

    /** Does not wait for a sample in progress. */
    @Override
    public void close() {
        thread.shutdownNow();
    }
}
