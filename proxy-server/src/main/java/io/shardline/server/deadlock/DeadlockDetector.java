package io.shardline.server.deadlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import io.shardline.server.deadlock.Party.Spanning;
import io.shardline.server.deadlock.WaitBoard.Notice;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.transaction.BlockedStatement;
import io.shardline.server.transaction.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Joins the servers' lock waits into one graph, in rounds, for as long as a transaction of this proxy that spans servers
 * is blocked. Every proxy with a transaction in a cycle sees that cycle and picks the same victim; only the victim's
 * own proxy acts. So there is no leader, and nothing to hand over when a proxy dies.
 */
public final class DeadlockDetector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeadlockDetector.class);

    private static final Duration BLOCKED_FOR = Duration.ofMillis(100);
    private static final long PAUSE_MILLIS = 100;
    private static final long READING_WAIT_MILLIS = 1000;

    private final String proxy = UUID.randomUUID().toString();
    private final Supplier<Rules> rules;
    private final Function<Duration, CompletableFuture<List<BlockedStatement>>> blockedFor;
    private final ControlPools pools;
    private final ProxyMetrics metrics;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-deadlocks");
    private final ExecutorService workers =
            Executors.newCachedThreadPool(work -> Daemons.thread("shardline-lock-waits", work));

    // Used only by the thread.
    private final Map<String, ServerProbe> probes = new HashMap<>();
    private final Set<Spanning> aborted = new HashSet<>();
    private Map<String, Reading> previous = Map.of();
    private long round;

    /** Starts at once; {@code blockedFor} gives the statements that have been on the shards for at least that long. */
    @SuppressWarnings("FutureReturnValueIgnored") // Ends with the executor.
    public DeadlockDetector(
            Supplier<Rules> rules,
            Function<Duration, CompletableFuture<List<BlockedStatement>>> blockedFor,
            ControlPools pools,
            ProxyMetrics metrics) {
        this.rules = rules;
        this.blockedFor = blockedFor;
        this.pools = pools;
        this.metrics = metrics;
        thread.scheduleWithFixedDelay(this::tick, PAUSE_MILLIS, PAUSE_MILLIS, MILLISECONDS);
    }

    private void tick() {
        try {
            Map<Spanning, BlockedStatement> blocked = new HashMap<>();
            for (BlockedStatement each : blockedFor.apply(BLOCKED_FOR).join()) {
                blocked.put(
                        new Spanning(proxy, each.clientId(), each.statementNumber(), each.transactionStartMillis()),
                        each);
            }
            aborted.retainAll(blocked.keySet());
            boolean idle = blocked.isEmpty() && probes.values().stream().noneMatch(ServerProbe::hasPosted);
            Map<String, Reading> readings = idle ? Map.of() : readServers(blocked);
            breakCycles(readings, blocked);
            previous = readings;
        } catch (RuntimeException e) {
            if (!thread.isShutdown()) {
                LOG.error("A search for deadlocks failed", e);
            }
        }
    }

    private Map<String, Reading> readServers(Map<Spanning, BlockedStatement> blocked) {
        round++;
        // A statement that is merely slow is no reason to write to the servers.
        boolean post = previous.values().stream()
                .flatMap(reading -> reading.edges().stream())
                .anyMatch(edge -> edge.waiter() instanceof Spanning waiter
                        && waiter.proxy().equals(proxy));
        Map<String, ServerRule> servers = rules.get().servers();
        probes.keySet().retainAll(servers.keySet());
        List<CompletableFuture<Optional<Reading>>> pending = new ArrayList<>();
        for (ServerRule server : servers.values()) {
            pending.add(probes.computeIfAbsent(server.name(), name -> new ServerProbe(pools, workers))
                    .read(server, noticeFor(server, blocked), post)
                    .completeOnTimeout(Optional.empty(), READING_WAIT_MILLIS, MILLISECONDS));
        }
        Map<String, Reading> readings = new HashMap<>();
        pending.forEach(answer -> answer.join().ifPresent(reading -> readings.put(reading.server(), reading)));
        return readings;
    }

    private Notice noticeFor(ServerRule server, Map<Spanning, BlockedStatement> blocked) {
        Map<Long, Spanning> threads = new HashMap<>();
        blocked.forEach((party, statement) -> {
            for (Link link : statement.links()) {
                // After a promotion, the same thread id is another connection's.
                if (link.server().primary().equals(server.primary())) {
                    threads.put(link.threadId(), party);
                }
            }
        });
        return new Notice(proxy, round, threads);
    }

    private void breakCycles(Map<String, Reading> readings, Map<Spanning, BlockedStatement> blocked) {
        List<Reading.Edge> lasting = new ArrayList<>();
        readings.forEach((server, reading) -> {
            Reading earlier = previous.get(server);
            if (earlier != null) {
                lasting.addAll(reading.edgesLastingSince(earlier));
            }
        });
        for (Spanning victim : new WaitGraph(lasting).victims()) {
            BlockedStatement own = blocked.get(victim);
            if (own != null && aborted.add(victim)) {
                LOG.info("Rolling back the transaction of client {} to end a deadlock across servers", own.clientId());
                metrics.deadlockBroken();
                own.abortAsDeadlock().run();
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        workers.shutdownNow();
    }
}
