package io.shardline.server.move;

import io.netty.channel.EventLoop;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MovingTable;
import io.shardline.catalog.move.Phase;
import io.shardline.config.Daemons;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;
import io.shardline.server.control.ControlPlane;
import io.shardline.server.control.Reach;
import io.shardline.server.control.Steering;
import io.shardline.server.control.Traffic;
import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.replica.ReadBalancer;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a move's steering into the gate that statements pass, and finds out what they have under way. Thread-safe. */
public final class Gatekeeper implements Traffic, AutoCloseable {
    private static final long PULSE_MILLIS = 250;

    /** A proxy whose pulse has stopped for this long may have missed a cutover. */
    private static final long FROZEN_NANOS = Duration.ofMillis(1500).toNanos();

    private static final long DOUBT_SECONDS = 3;
    private static final long CENSUS_SECONDS = 2;

    /** How long cutovers wait for transactions that have only a snapshot to lose. */
    private static final long PATIENCE_NANOS = Duration.ofSeconds(30).toNanos();

    /** A transaction that is younger is likely to end within the pause. */
    private static final long RECENT_NANOS = Duration.ofSeconds(1).toNanos();

    private final Supplier<Generation> newest;
    private final Function<Topology, Generation> preview;
    private final ReadBalancer balancer;
    private final MoveMetrics metrics;
    private final Map<EventLoop, Set<Passage>> passages = new ConcurrentHashMap<>();
    private final ScheduledExecutorService heart = Daemons.scheduler("shardline-pulse");
    private volatile Gate gate = Gate.OPEN;
    private volatile long pulseNanos = System.nanoTime();
    private volatile @Nullable ControlPlane control;

    // Used only by the control thread.
    private @Nullable Long wantedSinceNanos;
    private long stoppedNanos;

    /** @param preview builds a generation that is not put in force */
    @SuppressWarnings("FutureReturnValueIgnored") // The pulse beats until close().
    public Gatekeeper(
            Supplier<Generation> newest,
            Function<Topology, Generation> preview,
            ReadBalancer balancer,
            ProxyMetrics proxyMetrics) {
        this.newest = newest;
        this.preview = preview;
        this.balancer = balancer;
        this.metrics = new MoveMetrics(() -> Optional.ofNullable(control).flatMap(ControlPlane::move));
        proxyMetrics.register(metrics);
        heart.scheduleWithFixedDelay(this::beat, PULSE_MILLIS, PULSE_MILLIS, TimeUnit.MILLISECONDS);
    }

    public void follow(ControlPlane plane) {
        control = plane;
    }

    /** The caller closes it with the session. */
    public Passage open(Session session) {
        Passage passage = new Passage(this, session);
        passages.computeIfAbsent(session.client().loop(), loop -> ConcurrentHashMap.newKeySet())
                .add(passage);
        return passage;
    }

    void forget(EventLoop loop, Passage passage) {
        Objects.requireNonNull(passages.get(loop)).remove(passage);
    }

    Gate gate() {
        return gate;
    }

    /** After a freeze, a statement may get here before the pulse does. */
    Gate gateFor(long arrivedNanos) {
        if (arrivedNanos - pulseNanos > FROZEN_NANOS) {
            beat();
        }
        return gate;
    }

    Generation newest() {
        return newest.get();
    }

    MoveMetrics metrics() {
        return metrics;
    }

    private synchronized void beat() {
        long now = System.nanoTime();
        ControlPlane plane = control;
        if (now - pulseNanos > FROZEN_NANOS && plane != null && gate.doubt() == null) {
            CompletableFuture<Void> doubt = new CompletableFuture<>();
            gate = gate.doubting(doubt);
            var unused = plane.refresh()
                    .completeOnTimeout(null, DOUBT_SECONDS, TimeUnit.SECONDS)
                    .whenComplete((looked, failure) -> {
                        synchronized (this) {
                            gate = gate.doubting(null);
                        }
                        doubt.complete(null);
                    });
        }
        pulseNanos = now;
    }

    /** Throws while a move without a change stream has stopped the writes to one of the statement's tables. */
    public void requireWritable(ShardStatement statement) {
        Steering steering = gate.steering();
        if (steering == null || !steering.move().state().writesStopped()) {
            return;
        }
        for (PhysicalTable physical : statement.tables()) {
            MovingTable table = new MovingTable(physical.shard().database(), physical.logicalName());
            if (steering.move().plan().tables().contains(table)) {
                throw ErrorCode.WRITES_STOPPED.exception(table);
            }
        }
    }

    @Override
    public void steer(@Nullable Steering next) {
        Gate old = gate;
        Steering last = old.steering();
        if (Objects.equals(essence(last), essence(next))) {
            return;
        }
        if (next == null) {
            wantedSinceNanos = null;
        } else if (next.move().phase().isCutover() && wantedSinceNanos == null) {
            wantedSinceNanos = System.nanoTime();
        }
        boolean holds = next != null && next.holding();
        if (!holds && last != null && (next == null || next.move().phase() != Phase.NEAR)) {
            // A replica may have a fence that has been taken back, or lack what the last catch-up brought.
            balancer.distrustReplicas();
        }
        CompletableFuture<Void> hold = old.hold();
        Shift shift = shiftFor(next, old);
        synchronized (this) {
            gate = gate.steered(next, shift, !holds ? null : hold != null ? hold : new CompletableFuture<>());
        }
        if (last == null || !last.move().state().writesStopped()) {
            stoppedNanos = System.nanoTime();
        }
        if (hold != null && !holds) {
            hold.complete(null);
        }
        if (old.shift() != null && !old.shift().equals(shift)) {
            old.shift().close();
        }
    }

    /** All but the progress, which changes every second. */
    private static List<?> essence(@Nullable Steering steering) {
        if (steering == null) {
            return List.of();
        }
        Move move = steering.move();
        return List.of(
                move.plan().generation(),
                move.state(),
                steering.reach(),
                steering.holding(),
                Optional.ofNullable(steering.shadows()));
    }

    private @Nullable Shift shiftFor(@Nullable Steering next, Gate old) {
        Steering.Shadows shadows = next == null ? null : next.shadows();
        if (shadows == null) {
            return null;
        }
        if (old.shift() != null
                && old.steering() != null
                && shadows.equals(old.steering().shadows())) {
            return old.shift();
        }
        return new Shift(
                newest.get(),
                preview.apply(shadows.topology()),
                shadows.tables(),
                new Freshness(shadows.attendance(), shadows.proxy()),
                metrics);
    }

    @Override
    public void switching(Reach moved) {
        balancer.distrustReplicas();
        Shift shift = gate.shift();
        synchronized (this) {
            gate = gate.switched(moved);
        }
        if (shift != null) {
            shift.close();
        }
    }

    @Override
    public Census census(Duration olderThan) {
        List<Passage.Work> old = workBefore(System.nanoTime() - olderThan.toNanos());
        boolean patient = isPatient();
        return new Census(
                old.stream()
                        .filter(work -> work.isAwaited(patient))
                        .min(Comparator.comparingLong(Passage.Work::sinceNanos))
                        .map(Passage.Work::toString),
                old.stream().flatMap(work -> work.threads().stream()).collect(Collectors.toSet()));
    }

    @Override
    public boolean isDrained() {
        if (gate.hold() == null) {
            return workBefore(stoppedNanos).stream().noneMatch(work -> work.involved() || work.unknown());
        }
        if (!gate.sealed()) {
            if (!isIdle()) {
                return false;
            }
            // A transaction may turn to a moving table until the seal is set, so it takes another look.
            synchronized (this) {
                gate = gate.seal();
            }
        }
        return isIdle();
    }

    private boolean isIdle() {
        long now = System.nanoTime();
        long recent = now - RECENT_NANOS;
        boolean patient = isPatient();
        return work().stream()
                .noneMatch(work -> work.isAwaited(patient) || (work.exposed() && work.sinceNanos() - recent > 0));
    }

    private boolean isPatient() {
        return wantedSinceNanos == null || System.nanoTime() - wantedSinceNanos < PATIENCE_NANOS;
    }

    private List<Passage.Work> workBefore(long nanos) {
        return work().stream().filter(work -> work.sinceNanos() - nanos < 0).toList();
    }

    private List<Passage.Work> work() {
        List<CompletableFuture<List<Passage.Work>>> answers = passages.entrySet().stream()
                .map(loop -> CompletableFuture.supplyAsync(
                                () -> loop.getValue().stream()
                                        .flatMap(passage -> Stream.ofNullable(passage.work()))
                                        .toList(),
                                loop.getKey())
                        .orTimeout(CENSUS_SECONDS, TimeUnit.SECONDS))
                .toList();
        return answers.stream().flatMap(answer -> answer.join().stream()).toList();
    }

    @Override
    public void close() {
        Daemons.stop(heart);
        steer(null);
    }
}
