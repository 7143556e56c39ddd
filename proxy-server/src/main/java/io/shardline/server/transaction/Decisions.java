package io.shardline.server.transaction;

import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.control.ControlPools;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.replica.ReadBalancer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Looks after the decision rows of {@link AtomicCommit} on every server: it finishes interrupted commits by them,
 * whichever proxy began those, and deletes them when they are spent. Thread-safe; its futures complete on other threads.
 */
public final class Decisions implements AutoCloseable {
    /** How long a client waits for recovery, before it is told that the commit is in doubt or incomplete. */
    private static final Duration CLIENT_WAIT = Duration.ofSeconds(5);

    private final ControlPools pools;
    private final ReadBalancer balancer;
    private final ProxyMetrics metrics;
    private final Map<String, ServerWatch> watches = new ConcurrentHashMap<>();
    private final Peers peers = new WatchedPeers();
    private volatile @Nullable ControlPlane control;
    private boolean closed;

    public Decisions(ControlPools pools, ReadBalancer balancer, ProxyMetrics metrics) {
        this.pools = pools;
        this.balancer = balancer;
        this.metrics = metrics;
    }

    /** Nothing is recovered or deleted before this call, since only the control plane knows which nodes to believe. */
    public void follow(ControlPlane plane) {
        control = plane;
    }

    private boolean isUndisputed(ServerRule server) {
        ControlPlane plane = control;
        return plane != null
                && plane.suspect(server.name())
                        .thenApply(probed -> plane.isUndisputed(server))
                        .join();
    }

    /** Does not wait for any server. */
    public synchronized void reconfigure(Rules rules) {
        if (closed) {
            return;
        }
        Map.copyOf(watches).forEach((server, watch) -> {
            if (!rules.servers().containsKey(server)) {
                watches.remove(server);
                watch.stop();
            }
        });
        for (ServerRule rule : rules.servers().values()) {
            watches.computeIfAbsent(
                            rule.name(),
                            name -> new ServerWatch(
                                    rule,
                                    pools,
                                    this::isUndisputed,
                                    new BranchRecovery(peers, balancer, metrics),
                                    new DecisionSweep(peers)))
                    .reconfigure(rule);
        }
    }

    /** An xid for a transaction that this server decides. Already complete, unless the server has only just been reached. */
    CompletableFuture<Xid> nextXid(ServerRule decider, long threadId) {
        ServerWatch watch = watches.get(decider.name());
        String known = watch == null ? null : watch.digest();
        if (known != null) {
            return CompletableFuture.completedFuture(Xid.next(known, threadId));
        }
        return ask(decider, primary -> Optional.of(primary.digest()))
                .thenApply(digest -> Xid.next(
                        digest.orElseThrow(() ->
                                ErrorCode.SERVER_UNAVAILABLE.exception(decider.name(), "its identity cannot be read")),
                        threadId));
    }

    /** What the decider did, once it has ended its transaction; {@link Outcome#UNDECIDED} if that is not known in time. */
    CompletableFuture<Outcome> awaitOutcome(ServerRule decider, Xid xid) {
        return ask(decider, primary -> Optional.of(primary.outcome(xid)).filter(found -> found != Outcome.UNDECIDED))
                .thenApply(outcome -> outcome.orElse(Outcome.UNDECIDED));
    }

    /** Whether some proxy's recovery ended the branch in time. Its connection must be closed. */
    CompletableFuture<Boolean> awaitRecovery(ServerRule participant, BranchId branch) {
        return ask(
                        participant,
                        primary -> Optional.of(branch).filter(Predicate.not(primary.preparedBranches()::contains)))
                .thenApply(Optional::isPresent);
    }

    private <T> CompletableFuture<Optional<T>> ask(ServerRule server, ServerWatch.Question<T> question) {
        ServerWatch watch = watches.get(server.name());
        return watch == null
                ? CompletableFuture.completedFuture(Optional.empty())
                : watch.ask(server.primary(), question, CLIENT_WAIT);
    }

    @Override
    public synchronized void close() {
        closed = true;
        watches.values().forEach(ServerWatch::stop);
        watches.clear();
    }

    private final class WatchedPeers implements Peers {
        @Override
        public Optional<Primary> named(String server) throws SQLException {
            ServerWatch watch = watches.get(server);
            return watch == null ? Optional.empty() : watch.connect();
        }

        @Override
        public Optional<Primary> deciderOf(Xid xid) throws SQLException {
            for (ServerWatch watch : watches.values()) {
                if (xid.decider().equals(watch.digest())) {
                    return watch.connect();
                }
            }
            return Optional.empty();
        }
    }
}
