package io.shardline.server.control;

import io.shardline.catalog.CatalogKeeper;
import io.shardline.catalog.Depth;
import io.shardline.catalog.UnreachableException;
import io.shardline.catalog.move.Move;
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
import java.util.stream.Stream;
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
    private final MoveFollower moves;
    private final SchemaChanges changes;
    private final PeriodService periods;
    private final ScheduledExecutorService worker = Daemons.scheduler("shardline-control");
    private final Set<Call> unfinished = ConcurrentHashMap.newKeySet();

    /** Not yet started, so it can serve every caller that arrives meanwhile. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Void> queuedRefresh;

    private @Nullable Edit edit;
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
        this.store = store;
        this.environment = Map.copyOf(environment);
        this.metrics = metrics;
        this.primaries = new Primaries(metrics, this::tickSoon);
        this.inForce = new RulesInForce(primaries, keeper, pools, listener, new DriftReport(metrics));
        this.moves =
                new MoveFollower(this.environment, pools, primaries, keeper, inForce, traffic, metrics::rulesAccepted);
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
        ControlPlane plane = new ControlPlane(store, environment, pools, metrics, listener, traffic);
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

    private void begin() {
        Edit first = new Edit(store.read());
        Optional<RulesDocument.Text> lastAccepted = store.lastAccepted();
        findMove(first.document(), lastAccepted);
        while (true) {
            try {
                startOn(first, lastAccepted);
                break;
            } catch (RulesException | UnreachableException rejection) {
                // A cutover may have passed while the servers were being read.
                if (findMove(first.document(), lastAccepted)) {
                    continue;
                }
                String reason = String.valueOf(rejection.getMessage());
                if (lastAccepted.filter(this::resume).isEmpty()) {
                    store.rejected(first.document().version(), reason);
                    throw new RulesException(store.location() + ": " + reason, rejection);
                }
                edit = first;
                rejected(first, reason);
                break;
            }
        }
        inForce.discardReadingsIf(moves::isOvertaken);
        moves.follow(true);
    }

    /** Asks the servers of the first of these texts that can be read. True if the move's state is news. */
    private boolean findMove(RulesDocument stored, Optional<RulesDocument.Text> lastAccepted) {
        for (RulesDocument document :
                Stream.concat(Stream.of(stored), lastAccepted.stream()).toList()) {
            try {
                return moves.start(document.text(), document.parse(environment));
            } catch (RulesException unreadable) {
                LOG.debug("These rules name no servers to look for a resharding on", unreadable);
            }
        }
        return false;
    }

    private void startOn(Edit first, Optional<RulesDocument.Text> lastAccepted) {
        Rules previous = lastAccepted.flatMap(this::parseIfPossible).orElse(null);
        RulesDocument.Text text = moves.admit(moves.current(first.document().text()));
        Rules rules = text.parse(environment);
        while (!inForce.replace(text.version(), rules, previous)) {
            first.keepWaiting();
            LockSupport.parkNanos(TICK.toNanos());
            keeper.poll(rules);
            keeper.acknowledge();
        }
        accepted(first.document().text(), text);
    }

    private Optional<Rules> parseIfPossible(RulesDocument.Text text) {
        try {
            return Optional.of(moves.current(text).parse(environment));
        } catch (RulesException e) {
            LOG.warn("The last accepted rules are of no use to this proxy: {}", e.getMessage());
            return Optional.empty();
        }
    }

    private boolean resume(RulesDocument.Text stored) {
        try {
            RulesDocument.Text text = moves.current(stored);
            inForce.resume(text.version(), text.parse(environment));
            accepted(stored, text);
            return true;
        } catch (RulesException | UnreachableException e) {
            LOG.warn("The last accepted rules cannot be used either: {}", e.getMessage());
            return false;
        }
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
            if (edit != null && edit.isDue()) {
                attempt(edit);
            }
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

    private void attempt(Edit current) {
        try {
            current.document().parse(environment);
        } catch (RulesException malformed) {
            edit = null;
            rejected(current, String.valueOf(malformed.getMessage()));
            return;
        }
        try {
            moves.follow(true);
            RulesDocument.Text text = moves.admit(current.document().text());
            if (inForce.replace(text.version(), text.parse(environment), inForce.rules())) {
                edit = null;
                accepted(current.document().text(), text);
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

    /** @param text what runs: more than the store has, while that lags behind a cutover */
    private void accepted(RulesDocument.Text stored, RulesDocument.Text text) {
        moves.runs(text);
        LOG.info("Running version {} of the rules in {}", text.version(), store.location());
        store.accepted(stored);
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
