package io.shardline.server.admin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.config.Address;
import io.shardline.config.Daemons;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.metrics.RulesStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets proxies see each other through the first few primaries that are up. That works for rules in files on different
 * hosts, and while etcd is down. Thread-safe.
 */
public final class ProxyDirectory implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProxyDirectory.class);
    private static final int SERVERS = 2;
    private static final long TICK_MILLIS = 200;
    private static final long BEAT = SECONDS.toNanos(5);
    private static final int BEATS_PER_SWEEP = 12;
    private static final long WAIT_MILLIS = 1500;

    private interface Work {
        void on(Jdbc primary) throws SQLException;
    }

    private record Written(RulesStatus rules, List<ServerRule> servers) {}

    private final Supplier<Topology> topology;
    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-directory");
    private volatile ProxyTable.@Nullable Identity self;
    private volatile Collection<ProxyTable.Entry> lastRead = List.of();

    /** Guarded by {@code this}. */
    private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);

    // Used only by the thread.
    private @Nullable Written written;
    private long nextBeat;
    private long beats;

    public ProxyDirectory(Supplier<Topology> topology, ControlPools pools, ProxyMetrics metrics) {
        this.topology = topology;
        this.pools = pools;
        this.metrics = metrics;
    }

    /** Lists this proxy until {@link #close}. Does not wait. */
    @SuppressWarnings("FutureReturnValueIgnored") // Runs until close().
    public void announce(String name, InetSocketAddress listen, InetSocketAddress http) {
        Instant started = Instant.now();
        thread.execute(() -> self = new ProxyTable.Identity(name, hostName(), text(listen), text(http), started));
        thread.scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, MILLISECONDS);
    }

    private static String hostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException unresolved) {
            return Objects.requireNonNullElse(System.getenv("HOSTNAME"), "localhost");
        }
    }

    private static String text(InetSocketAddress address) {
        return new Address(address.getAddress().getHostAddress(), address.getPort()).toString();
    }

    private void tick() {
        Written now = new Written(metrics.rules(), servers());
        if (now.equals(written) && System.nanoTime() - nextBeat < 0) {
            return;
        }
        boolean sweeps = beats++ % BEATS_PER_SWEEP == 1;
        onEach(pools, now.servers(), primary -> {
            // An account with SUPER could write to a demoted primary all the same, and so break its replication.
            if (!primary.isReadOnly()) {
                ProxyTable.write(primary, Objects.requireNonNull(self), now.rules());
                if (sweeps) {
                    ProxyTable.removeForgotten(primary);
                }
            }
        });
        written = now;
        nextBeat = System.nanoTime() + BEAT;
    }

    /** This proxy first. If the servers are slow to answer, the others are given as they were last read. */
    synchronized CompletableFuture<List<ProxyTable.Entry>> list() {
        if (reading.isDone()) {
            reading = CompletableFuture.runAsync(() -> lastRead = read(pools, servers()), thread);
        }
        return reading.copy().completeOnTimeout(null, WAIT_MILLIS, MILLISECONDS).thenApply(read -> {
            ProxyTable.Identity own = self;
            return own == null
                    ? List.copyOf(lastRead)
                    : Stream.concat(
                                    Stream.of(new ProxyTable.Entry(own, metrics.rules(), ProxyTable.State.SELF)),
                                    lastRead.stream()
                                            .filter(other ->
                                                    !other.identity().key().equals(own.key())))
                            .toList();
        });
    }

    /** Each proxy once, by its best sign of life. Servers that fail are passed over. */
    static Collection<ProxyTable.Entry> read(ControlPools pools, List<ServerRule> servers) {
        Map<String, ProxyTable.Entry> found = new TreeMap<>();
        onEach(
                pools,
                servers,
                primary -> ProxyTable.read(primary)
                        .forEach(entry -> found.merge(
                                entry.identity().key(),
                                entry,
                                BinaryOperator.minBy(Comparator.comparing(ProxyTable.Entry::state)))));
        return found.values();
    }

    private List<ServerRule> servers() {
        Set<String> up = metrics.serversUp();
        return topology.get().rules().servers().values().stream()
                .filter(server -> up.contains(server.name()))
                .sorted(Comparator.comparing(ServerRule::name))
                .limit(SERVERS)
                .toList();
    }

    private static void onEach(ControlPools pools, List<ServerRule> servers, Work work) {
        for (ServerRule server : servers) {
            try (Connection primary = pools.source(server, server.primary()).getConnection()) {
                work.on(new Jdbc(primary));
            } catch (SQLException | RuntimeException e) {
                LOG.debug("Cannot use the list of proxies on server {}", server.name(), e);
            }
        }
    }

    /** Takes this proxy off the list, if the servers answer in time. */
    @Override
    public void close() {
        CompletableFuture<Void> left = CompletableFuture.runAsync(this::leave, thread);
        thread.shutdown();
        left.completeOnTimeout(null, WAIT_MILLIS, MILLISECONDS).join();
        thread.shutdownNow();
    }

    private void leave() {
        ProxyTable.Identity own = self;
        if (own != null) {
            onEach(pools, servers(), primary -> {
                if (!primary.isReadOnly()) {
                    ProxyTable.remove(primary, own);
                }
            });
        }
    }
}
