package io.shardline.server.replica;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.ServerSettings;
import io.shardline.catalog.flavor.BinaryLog;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.Address;
import io.shardline.config.ReplicaRule;
import io.shardline.config.ServerRule;
import io.shardline.server.control.ControlPools;
import io.shardline.server.replica.PositionHistory.Progress;
import io.shardline.server.replica.ReplicaProbe.Purpose;
import io.shardline.server.replica.ReplicaProbe.Source;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the replication of one server in rounds: sample the primary's position, then ask the replicas for theirs.
 * Rounds are rare while nothing happens, frequent while a replica is just behind a write, and immediate for a reader
 * that needs a position check.
 */
final class ReplicationMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicationMonitor.class);

    private static final long SHORTEST_PAUSE = MILLISECONDS.toNanos(20);
    private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(250);
    private static final long SETTINGS_TERM = SECONDS.toNanos(2);
    private static final long REPLICA_ANSWER_WAIT = MILLISECONDS.toNanos(50);
    private static final long POSITION_CHECK_TIMEOUT = MILLISECONDS.toNanos(200);

    /** Replicas are usually out for the first moments, which is not worth a warning. */
    private static final long QUIET_START = SECONDS.toNanos(2);

    private record PrimarySettings(BinaryLog log, ServerSettings globals, long readAt) {}

    private record Setup(ReplicaSet replicas, Map<Address, ReplicaProbe> probes, Set<String> schemas, long since) {}

    private final ControlPools pools;
    private final Membership membership;
    private final WriteClocks clocks;
    private final PositionHistory history = new PositionHistory();
    private final AtomicReference<@Nullable CompletableFuture<Void>> nextRound = new AtomicReference<>();
    private final Watcher watcher;
    private volatile Setup setup;
    private volatile boolean resting;

    // Used only by the watcher's thread.
    private final Map<Address, String> loggedAbsences = new HashMap<>();
    private @Nullable PrimarySettings settings;
    private long sampledAt = WriteClocks.NEVER;
    private long nextHealthCheck = WriteClocks.NEVER;
    private boolean failing;

    ReplicationMonitor(
            ServerRule rule, Set<String> schemas, ControlPools pools, Membership membership, WriteClocks clocks) {
        this.pools = pools;
        this.membership = membership;
        this.clocks = clocks;
        this.setup = setup(rule, schemas, Map.of());
        this.watcher = new Watcher(
                "shardline-positions-" + rule.name(),
                this::round,
                () -> setup.probes().values().forEach(ReplicaProbe::stop));
    }

    private Setup setup(ServerRule rule, Set<String> schemas, Map<Address, ReplicaProbe> known) {
        long now = System.nanoTime();
        Map<Address, ReplicaProbe> probes = new HashMap<>();
        List<ReplicaSet.Member> members = new ArrayList<>();
        for (ReplicaRule replica : rule.replicas()) {
            ReplicaProbe probe = probes.computeIfAbsent(
                    replica.address(),
                    address -> known.containsKey(address)
                            ? known.get(address)
                            : new ReplicaProbe(new Replica(address, history, now), pools));
            members.add(new ReplicaSet.Member(probe.replica(), replica.weight()));
        }
        return new Setup(new ReplicaSet(rule, List.copyOf(members)), probes, schemas, now);
    }

    void start() {
        watcher.start();
    }

    /** Replicas that stay keep what is known of them. */
    void reconfigure(ServerRule rule, Set<String> schemas) {
        Setup old = setup;
        Setup next = setup(rule, schemas, old.probes());
        setup = next;
        old.probes().forEach((address, probe) -> {
            if (!next.probes().containsKey(address)) {
                probe.stop();
            }
        });
    }

    ReplicaSet replicas() {
        return setup.replicas();
    }

    WriteClocks clocks() {
        return clocks;
    }

    /** Ends a long pause, so that reads return to the replicas soon after a write. */
    void noteWrite() {
        if (resting) {
            resting = false;
            watcher.wake();
        }
    }

    /** Completes after a round that starts later than this call, or after a timeout. Shared by concurrent callers. */
    CompletableFuture<Void> nextRound() {
        while (true) {
            CompletableFuture<Void> shared = nextRound.get();
            if (shared != null) {
                return shared;
            }
            CompletableFuture<Void> created = new CompletableFuture<>();
            if (nextRound.compareAndSet(null, created)) {
                watcher.wake();
                return created.completeOnTimeout(null, POSITION_CHECK_TIMEOUT, NANOSECONDS);
            }
        }
    }

    /** Returns the time until the next round. */
    private long round() {
        resting = false;
        Setup current = setup;
        CompletableFuture<Void> readers = nextRound.getAndSet(null);
        try {
            long beat = membership.beat();
            if (beat == 0) {
                return SHORTEST_PAUSE;
            }
            askReplicas(current, samplePrimary(current, beat), readers != null);
            failing = false;
        } catch (SQLException | RuntimeException e) {
            if (!failing && !watcher.stopping()) {
                String server = current.replicas().rule().name();
                LOG.warn(
                        "Cannot read the log position of server {}, so its replicas fall behind: {}",
                        server,
                        e.getMessage());
            }
            failing = true;
            settings = null;
            return LONGEST_PAUSE;
        } finally {
            if (readers != null) {
                readers.complete(null);
            }
        }
        logChanges(current);
        return pause(current.replicas());
    }

    private Source samplePrimary(Setup current, long beat) throws SQLException {
        ServerRule rule = current.replicas().rule();
        try (Connection primary = pools.source(rule, rule.primary()).getConnection()) {
            Flavor flavor = Flavor.of(primary);
            PrimarySettings known = settings;
            if (known == null || System.nanoTime() - known.readAt() > SETTINGS_TERM) {
                known = new PrimarySettings(
                        flavor.binaryLog(primary), ServerSettings.read(new Jdbc(primary)), System.nanoTime());
                settings = known;
            }
            sampledAt = System.nanoTime();
            history.add(new Progress(flavor.loggedPosition(primary, known.log()), beat), sampledAt);
            return new Source(rule, current.schemas(), known.log(), known.globals(), membership.id(), beat);
        }
    }

    private void askReplicas(Setup current, Source source, boolean readersWait) {
        long now = System.nanoTime();
        boolean healthCheck = now >= nextHealthCheck;
        if (healthCheck) {
            nextHealthCheck = now + longestPause(source.server());
        }
        Purpose progress = readersWait ? Purpose.PROGRESS_FOR_WAITING_READERS : Purpose.PROGRESS;
        List<CompletableFuture<Void>> answers = new ArrayList<>();
        for (ReplicaProbe probe : current.probes().values()) {
            boolean caughtUp = probe.replica().reassess();
            boolean healthy = probe.replica().healthy(now);
            if (healthCheck || (healthy && !caughtUp)) {
                CompletableFuture<Void> answer = probe.ask(source, healthCheck ? Purpose.HEALTH_CHECK : progress);
                if (answer != null && !caughtUp && (healthy || !readersWait)) {
                    answers.add(answer);
                }
            }
        }
        try {
            CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new)).get(REPLICA_ANSWER_WAIT, NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            LOG.trace(
                    "A replica of server {} is slow to answer", source.server().name(), e);
        } catch (InterruptedException e) {
            throw new IllegalStateException("Interrupted while waiting for replicas", e);
        }
    }

    /** Samples must be younger than max-lag, or even a replica that has them all would seem too far behind. */
    private static long longestPause(ServerRule rule) {
        return Math.max(SHORTEST_PAUSE, Math.min(LONGEST_PAUSE, rule.maxLag().toNanos() / 3));
    }

    /** The longer a replica has been behind, the less likely it is to catch up in the next moment. */
    private long pause(ReplicaSet replicas) {
        // Set before the clocks are read, so that a write either is seen here or wakes the thread.
        resting = true;
        long now = System.nanoTime();
        boolean written = clocks.lastWrite() >= sampledAt;
        long pause = nextHealthCheck - now;
        for (ReplicaSet.Member member : replicas.members()) {
            Replica replica = member.replica();
            long lag = replica.lag(now).toNanos();
            if (replica.healthy(now) && (written || lag > 0)) {
                pause = Math.min(pause, Math.max(SHORTEST_PAUSE, lag / 4));
            }
        }
        if (written) {
            resting = false;
        }
        return pause;
    }

    private void logChanges(Setup current) {
        long now = System.nanoTime();
        ServerRule rule = current.replicas().rule();
        loggedAbsences.keySet().retainAll(current.probes().keySet());
        current.probes().forEach((address, probe) -> {
            String absence = probe.replica().absence(now, rule.maxLag().toNanos());
            // What follows a colon can differ at each check.
            String kind = absence.split(":", 2)[0];
            boolean starting = !loggedAbsences.containsKey(address) && now - current.since() < QUIET_START;
            if ((starting && !absence.isEmpty()) || kind.equals(loggedAbsences.put(address, kind))) {
                return;
            }
            if (absence.isEmpty()) {
                LOG.info("Replica {} of server {} is in rotation", address, rule.name());
            } else {
                LOG.warn("Replica {} of server {} is out of rotation: {}", address, rule.name(), absence);
            }
        });
    }

    CompletableFuture<Void> stop() {
        return watcher.stop();
    }
}
