package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.Move;
import io.shardline.config.Address;
import io.shardline.config.Daemons;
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
    static final Duration TICK = Duration.ofMillis(200);

    private static final int TICKS_PER_RETRY = 5;
    private static final int TICKS_PER_FULL_READ = 150;

    private record Call(CompletableFuture<Void> outcome) {}

    private final CatalogKeeper keeper = new CatalogKeeper();
    private final Primaries primaries;
    private final RulesInForce inForce;
    private final MoveFollower moves;
    private final StoreFollower edits;
    private final SchemaChanges changes;
    private final PeriodService periods;
    private final ScheduledExecutorService worker = Daemons.scheduler("shardline-control");
    private final Set<Call> unfinished = ConcurrentHashMap.newKeySet();

    /** Not yet started, so it can serve every caller that arrives meanwhile. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Void> queuedRefresh;

    private long ticks;
    private long readings;
    private boolean watchingClosely;
    private volatile boolean started;

    private ControlPlane(
            RulesStore store,
            Map<String, String> environment,
            ControlPools pools,
            ProxyMetrics metrics,
            SnapshotListener listener,
            Traffic traffic) {

        this.primaries = new Primaries(metrics, this::tickSoon);
        this.inForce = new RulesInForce(primaries, keeper, pools, listener, new DriftReport(metrics));
        this.moves = new MoveFollower(environment, pools, primaries, keeper, inForce, traffic, metrics::rulesAccepted);
        this.edits = new StoreFollower(store, environment, metrics, keeper, inForce, moves);
        this.changes = new SchemaChanges(keeper, inForce, moves, this::submit);
        this.periods = new PeriodService(keeper, inForce, moves, this::submit);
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
            SnapshotListener listener,
            Traffic traffic) {
        ControlPlane plane = new ControlPlane(store, Map.copyOf(environment), pools, metrics, listener, traffic);
        try {
            plane.edits.begin();
        } catch (RuntimeException e) {
            plane.close();
            throw e;
        }
        metrics.watchPrimaries(plane.primaries::health);
        metrics.watchRulesStore(store::isReachable);
        plane.started = true;
        plane.worker.scheduleWithFixedDelay(plane::tick, 0, TICK.toMillis(), TimeUnit.MILLISECONDS);
        store.watch(document -> plane.submit(() -> {
            plane.edits.offer(document);
            plane.tick();
        }));
        return plane;
    }

    public SchemaChanges changes() {
        return changes;
    }

    public PeriodService periods() {
        return periods;
    }

    /** The latest move on the servers, as last read. Does not wait. */
    public Optional<Move> move() {
        return moves.move();
    }

    /** Completes once the listener has the rules of every cutover so far, and fails if the servers cannot tell. */
    public CompletableFuture<Void> confirmRules() {
        return submit(() -> {
            moves.follow(true);
            if (!moves.isCurrent()) {
                throw ErrorCode.SERVER_UNAVAILABLE.exception("the record of the resharding", "see this proxy's log");
            }
        });
    }

    /** Completes once the listener has every table that existed at the call, and any cutover has ended. Cheap when nothing has changed. */
    public synchronized CompletableFuture<Void> refresh() {
        if (queuedRefresh == null) {
            queuedRefresh = submit(() -> {
                synchronized (this) {
                    queuedRefresh = null;
                }
                moves.follow(true);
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
     * other node lacks proves nothing. Does not wait; {@link #suspect} makes the probes fresh. A server that a move has given
     * up is not probed, and its primary is the last one known.
     */
    public boolean isUndisputed(ServerRule server) {
        return primaries.isUndisputed(server) || inForce.isGivenUp(server);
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
        moves.close();
        keeper.close();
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
            long began = System.nanoTime();
            boolean changed = keeper.poll(inForce.rules());
            Set<String> polled = periods.answering();
            followPromotions();
            moves.follow(changed || readings != inForce.readings());
            readings = inForce.readings();
            watchClosely();
            // Before the reload, so that a placement which another proxy has recorded for this same edit is no
            // surprise.
            edits.attemptIfDue();
            if (ticks % TICKS_PER_FULL_READ == 0) {
                inForce.reload(Depth.Whole.EVERYTHING);
            } else if (changed || inForce.isBehind() || (!keeper.isSettled() && ticks % TICKS_PER_RETRY == 0)) {
                inForce.reload(Depth.Whole.CHANGES);
            }
            if (!inForce.isBehind()) {
                keeper.acknowledge();
                periods.tick(polled, began);
            }
        } catch (RuntimeException e) {
            if (!worker.isShutdown()) {
                LOG.warn("Cannot follow the servers' catalog", e);
            }
        }
    }

    /** The sooner each proxy sees the hold, the shorter the pause. */
    @SuppressWarnings("FutureReturnValueIgnored") // The next tick takes over from a look that fails.
    private void watchClosely() {
        if (moves.isNear() && !watchingClosely) {
            watchingClosely = true;
            worker.schedule(
                    () -> {
                        watchingClosely = false;
                        moves.follow(false);
                        watchClosely();
                    },
                    MoveFollower.CLOSE_WATCH.toNanos(),
                    TimeUnit.NANOSECONDS);
        }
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
