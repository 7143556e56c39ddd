package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.catalog.UnreachableException;
import io.shardline.config.Address;
import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.config.RulesDocument;
import io.shardline.config.RulesException;
import io.shardline.config.RulesStore;
import io.shardline.config.ServerRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.server.metrics.ProxyMetrics;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the rules store and the servers, and hands the listener a snapshot whenever either has changed. If the
 * listener throws on new rules, they are rejected.
 */
public final class ControlPlane implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControlPlane.class);
    private static final Duration TICK = Duration.ofMillis(200);

    private static final int TICKS_PER_RETRY = 5;
    private static final int TICKS_PER_FULL_READ = 150;

    private record Call(CompletableFuture<Void> outcome) {}

    private final RulesStore store;
    private final Map<String, String> environment;
    private final ProxyMetrics metrics;
    private final CatalogKeeper keeper = new CatalogKeeper();
    private final Primaries primaries;
    private final RulesInForce inForce;
    private final SchemaChanges changes;
    private final ScheduledExecutorService worker = Daemons.scheduler("shardline-control");
    private final Set<Call> unfinished = ConcurrentHashMap.newKeySet();

    /** Not yet started, so it can serve every caller that arrives meanwhile. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Void> queuedRefresh;

    private @Nullable Edit edit;
    private long ticks;
    private volatile boolean started;

    private ControlPlane(
            RulesStore store,
            Map<String, String> environment,
            ControlPools pools,
            ProxyMetrics metrics,
            SnapshotListener listener) {
        this.store = store;
        this.environment = Map.copyOf(environment);
        this.metrics = metrics;
        this.primaries = new Primaries(metrics, this::tickSoon);
        this.inForce = new RulesInForce(primaries, keeper, pools, listener, new DriftReport(metrics));
        this.changes = new SchemaChanges(keeper, inForce, this::submit);
    }

    /**
     * Returns once the listener has the first snapshot: of the store's rules, or else of the last accepted ones.
     *
     * @throws RulesException if neither can be used
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The ticks run until close().
    public static ControlPlane start(
            RulesStore store,
            Map<String, String> environment,
            ControlPools pools,
            ProxyMetrics metrics,
            SnapshotListener listener) {
        ControlPlane plane = new ControlPlane(store, environment, pools, metrics, listener);
        try {
            plane.begin();
        } catch (RuntimeException e) {
            plane.close();
            throw e;
        }
        metrics.watchPrimaries(plane.primaries::health);
        metrics.watchRulesStore(store::isReachable);
        plane.started = true;
        plane.worker.scheduleWithFixedDelay(plane::tick, 0, TICK.toMillis(), TimeUnit.MILLISECONDS);
        store.watch(document -> plane.submit(() -> {
            plane.edit = new Edit(document);
            plane.tick();
        }));
        return plane;
    }

    public SchemaChanges changes() {
        return changes;
    }

    /** Completes once the listener has every table that existed at the call. Cheap when nothing has changed. */
    public synchronized CompletableFuture<Void> refresh() {
        if (queuedRefresh == null) {
            queuedRefresh = submit(() -> {
                synchronized (this) {
                    queuedRefresh = null;
                }
                inForce.reload(Depth.Whole.CHANGES);
            });
        }
        return queuedRefresh.copy();
    }

    /**
     * Null if a statement may go to the server's primary now, as it nearly always may. Otherwise completes once it may,
     * perhaps under a newer snapshot, or fails with {@link SqlException}: at once, or after a brief wait for a promotion.
     */
    public @Nullable CompletableFuture<Void> awaitPrimary(String server, boolean write) {
        return primaries.await(server, write);
    }

    /**
     * Whether this rule's primary is the one in use and, by the latest probes, the server's only writable node. What any
     * other node lacks proves nothing. Does not wait; {@link #suspect} makes the probes fresh.
     */
    public boolean isUndisputed(ServerRule server) {
        return primaries.isUndisputed(server);
    }

    /** Has the server's nodes probed now, after it refused a connection or a write. Never fails. */
    public CompletableFuture<Void> suspect(String server) {
        return primaries.check(server);
    }

    /** The listener hears, on any thread, of a node that does not answer or is no longer the primary. */
    public void onUnresponsive(Consumer<Address> listener) {
        primaries.onUnresponsive(listener);
    }

    /** Closes neither the store nor the pools. */
    @Override
    public void close() {
        primaries.close();
        Daemons.stop(worker);
        unfinished.forEach(call -> call.outcome().completeExceptionally(ErrorCode.INTERRUPTED.exception()));
        keeper.close();
    }

    private void begin() {
        Edit first = new Edit(store.read());
        Optional<RulesDocument.Text> lastAccepted = store.lastAccepted();
        Rules previous = lastAccepted.flatMap(this::parseIfPossible).orElse(null);
        try {
            Rules rules = first.document().parse(environment);
            while (!inForce.replace(first.document().version(), rules, previous)) {
                first.keepWaiting();
                LockSupport.parkNanos(TICK.toNanos());
                keeper.poll(rules);
                keeper.acknowledge();
            }
            accepted((RulesDocument.Text) first.document());
        } catch (RulesException | UnreachableException rejection) {
            String reason = String.valueOf(rejection.getMessage());
            if (previous == null || !resume(lastAccepted.orElseThrow(), previous)) {
                store.rejected(first.document().version(), reason);
                throw new RulesException(store.location() + ": " + reason, rejection);
            }
            edit = first;
            rejected(first, reason);
        }
    }

    private Optional<Rules> parseIfPossible(RulesDocument.Text text) {
        try {
            return Optional.of(text.parse(environment));
        } catch (RulesException e) {
            LOG.warn("The last accepted rules are of no use to this proxy: {}", e.getMessage());
            return Optional.empty();
        }
    }

    private boolean resume(RulesDocument.Text text, Rules rules) {
        try {
            inForce.resume(text.version(), rules);
        } catch (RulesException | UnreachableException e) {
            LOG.warn("The last accepted rules cannot be used either: {}", e.getMessage());
            return false;
        }
        accepted(text);
        return true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A tick reports its own failures.
    private void tickSoon() {
        if (started) {
            submit(this::tick);
        }
    }

    private void followPromotions() {
        try {
            inForce.followPromotions();
        } catch (RulesException | UnreachableException e) {
            if (ticks % TICKS_PER_RETRY == 0) {
                LOG.warn("Cannot follow a promotion yet: {}", e.getMessage());
            }
        }
    }

    private void tick() {
        try {
            ticks++;
            boolean changed = keeper.poll(inForce.rules());
            followPromotions();
            // Before the reload, so that a placement which another proxy has recorded for this same edit is no
            // surprise.
            if (edit != null && edit.isDue()) {
                attempt(edit);
            }
            if (ticks % TICKS_PER_FULL_READ == 0) {
                inForce.reload(Depth.Whole.EVERYTHING);
            } else if (changed || inForce.isBehind() || (!keeper.isSettled() && ticks % TICKS_PER_RETRY == 0)) {
                inForce.reload(Depth.Whole.CHANGES);
            }
            keeper.acknowledge();
        } catch (RuntimeException e) {
            if (!worker.isShutdown()) {
                LOG.warn("Cannot follow the servers' catalog", e);
            }
        }
    }

    private void attempt(Edit current) {
        Rules rules;
        try {
            rules = current.document().parse(environment);
        } catch (RulesException malformed) {
            edit = null;
            rejected(current, String.valueOf(malformed.getMessage()));
            return;
        }
        try {
            if (inForce.replace(current.document().version(), rules, inForce.rules())) {
                edit = null;
                accepted((RulesDocument.Text) current.document());
            } else {
                current.keepWaiting();
            }
        } catch (RulesException | UnreachableException rejection) {
            rejected(current, String.valueOf(rejection.getMessage()));
        } catch (RuntimeException failure) {
            LOG.debug("The rules could not be applied", failure);
            rejected(current, "they could not be applied: " + failure);
        }
    }

    private void accepted(RulesDocument.Text text) {
        LOG.info("Running version {} of the rules in {}", text.version(), store.location());
        store.accepted(text);
        metrics.rulesAccepted(text);
    }

    private void rejected(Edit refused, String reason) {
        inForce.abandonEdit();
        long version = refused.document().version();
        if (!reason.equals(refused.reason())) {
            LOG.error(
                    "Rejected the rules in {}; version {} stays in force: {}",
                    store.location(),
                    inForce.snapshot().version(),
                    reason);
            store.rejected(version, reason);
        }
        metrics.rulesRejected(version, reason, refused.reason() != null);
        refused.retryLater(reason);
    }

    private CompletableFuture<Void> submit(Runnable work) {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        Call call = new Call(outcome);
        unfinished.add(call);
        try {
            worker.execute(() -> {
                try {
                    work.run();
                    outcome.complete(null);
                } catch (UnreachableException e) {
                    outcome.completeExceptionally(e.toSqlException());
                } catch (RuntimeException e) {
                    outcome.completeExceptionally(e instanceof SqlException ? e : ErrorCode.INTERNAL.exception(e));
                } finally {
                    unfinished.remove(call);
                }
            });
        } catch (RejectedExecutionException closed) {
            unfinished.remove(call);
            outcome.completeExceptionally(ErrorCode.INTERRUPTED.exception());
        }
        return outcome;
    }
}
