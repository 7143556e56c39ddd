package io.shardline.server.replica;

import static io.shardline.server.replica.WriteClocks.NEVER;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.config.ServerRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.control.ControlPools;
import io.shardline.server.replica.ProxyRoster.Member;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This proxy's entry in one primary's roster, and the sole-proxy lease that it holds while no other is listed.
 *
 * <p>No proxy acknowledges a write while another holds the lease, because:
 *
 * <ul>
 *   <li>a lease runs for {@link #LEASE} from before a read of the roster that showed only its holder;
 *   <li>a proxy that adds itself beside a possible holder acknowledges no write for longer than that;
 *   <li>a proxy acknowledges writes for {@link #TERM} from before its last renewal, and is evicted only by one that has
 *       watched that renewal stand for longer.
 * </ul>
 *
 * Each span is measured on one machine's monotonic clock. A proxy without replicas is listed too: others may have some.
 */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private static final long LEASE = MILLISECONDS.toNanos(900);
    private static final long JOIN_WAIT = SECONDS.toNanos(1);
    private static final long LEASE_INTERVAL = MILLISECONDS.toNanos(250);
    private static final long TERM = SECONDS.toNanos(9);
    private static final long EVICTION_WAIT = SECONDS.toNanos(10);
    private static final long BEAT_INTERVAL = SECONDS.toNanos(2);
    private static final long BARRIER_TIMEOUT = SECONDS.toNanos(10);

    private record Lease(long since, long until) {
        static final Lease NONE = new Lease(NEVER, NEVER);
    }

    private final String id = UUID.randomUUID().toString();
    private final ControlPools pools;
    private final Watcher watcher;
    private volatile ServerRule server;
    private volatile Lease lease = Lease.NONE;
    private volatile long admittedUntil = NEVER;
    private volatile long committedBeat;
    private volatile String problem = "";
    private CompletableFuture<Void> admission = new CompletableFuture<>();

    // Used only by the watcher's thread.
    private Map<Member, Long> firstSeen = Map.of();
    private long attemptedBeat;
    private boolean listed;
    private boolean mayLease;
    private long renewedAt;
    private long joinWaitEnd;

    Membership(ServerRule server, ControlPools pools) {
        this.server = server;
        this.pools = pools;
        this.watcher = new Watcher("shardline-roster-" + server.name(), this::step, this::leave);
    }

    void start() {
        watcher.start();
    }

    void reconfigure(ServerRule rule) {
        server = rule;
        watcher.wake();
    }

    String id() {
        return id;
    }

    /** The last beat that the primary has acknowledged; 0 before the first. */
    long beat() {
        return committedBeat;
    }

    /** The latest moment at which another proxy may have acknowledged a write, for a read that arrived then. */
    long lastForeignWrite(long arrivedNanos) {
        Lease held = lease;
        return arrivedNanos < held.until() ? held.since() : arrivedNanos;
    }

    /** Null if a write may be acknowledged now; otherwise completes when it may. */
    @Nullable
    CompletableFuture<Void> barrier() {
        return System.nanoTime() < admittedUntil ? null : awaitAdmission();
    }

    private synchronized @Nullable CompletableFuture<Void> awaitAdmission() {
        if (System.nanoTime() < admittedUntil) {
            return null;
        }
        if (admission.isDone()) {
            admission = new CompletableFuture<>();
        }
        CompletableFuture<Void> waiting = admission;
        CompletableFuture.delayedExecutor(BARRIER_TIMEOUT, NANOSECONDS, Runnable::run)
                .execute(() -> waiting.completeExceptionally(ErrorCode.COMMIT_UNKNOWN.exception(
                        "the write reached " + server.name() + ", but this proxy cannot register there, so other"
                                + " proxies may not see it yet (" + (problem.isEmpty() ? "no answer" : problem)
                                + ")")));
        watcher.wake();
        return waiting;
    }

    private void admit(long until) {
        CompletableFuture<Void> waiting;
        synchronized (this) {
            admittedUntil = until;
            waiting = admission;
        }
        waiting.complete(null);
    }

    /** Returns the time until the next step. */
    private long step() {
        ServerRule rule = server;
        boolean hasReplicas = !rule.replicas().isEmpty();
        try (Connection primary = pools.source(rule, rule.primary()).getConnection()) {
            if (!listed || (hasReplicas && !mayLease) || System.nanoTime() - renewedAt >= BEAT_INTERVAL) {
                renew(primary, mayLease || hasReplicas);
            }
            review(primary);
            problem = "";
        } catch (SQLException | RuntimeException e) {
            if (problem.isEmpty() && !watcher.stopping()) {
                LOG.warn("Cannot register this proxy on server {}: {}", rule.name(), e.getMessage());
            }
            problem = String.valueOf(e.getMessage());
            listed = false;
            return LEASE_INTERVAL;
        }
        long now = System.nanoTime();
        if (!listed) {
            return 0;
        }
        if (now < joinWaitEnd) {
            return Math.min(joinWaitEnd - now, LEASE_INTERVAL);
        }
        admit(renewedAt + TERM);
        return hasReplicas ? LEASE_INTERVAL : renewedAt + BEAT_INTERVAL - now;
    }

    private void renew(Connection primary, boolean wantsLease) throws SQLException {
        Member self = new Member(id, ++attemptedBeat, wantsLease);
        long sent = System.nanoTime();
        if (!listed || !ProxyRoster.renew(primary, self)) {
            lease = Lease.NONE;
            ProxyRoster.add(primary, self);
            boolean leaseMayRun = ProxyRoster.members(primary).stream()
                    .anyMatch(member -> member.mayLease() && !member.id().equals(id));
            joinWaitEnd = System.nanoTime() + (leaseMayRun ? JOIN_WAIT : 0);
        }
        listed = true;
        mayLease = wantsLease;
        renewedAt = sent;
        committedBeat = self.beat();
    }

    /** Extends or ends the lease, and evicts the proxies that have stopped beating. */
    private void review(Connection primary) throws SQLException {
        long sent = System.nanoTime();
        List<Member> members = ProxyRoster.members(primary);
        long received = System.nanoTime();
        listed = members.stream().anyMatch(member -> member.id().equals(id));
        if (listed && mayLease && members.size() == 1) {
            // In a gap between leases another proxy may have come, written and gone.
            long since = received < lease.until() ? lease.since() : received;
            lease = new Lease(since, Math.min(sent + LEASE, renewedAt + TERM));
        } else {
            lease = Lease.NONE;
        }
        Map<Member, Long> seen = new HashMap<>();
        for (Member member : members) {
            long since = firstSeen.getOrDefault(member, received);
            seen.put(member, since);
            if (received - since > EVICTION_WAIT && !member.id().equals(id)) {
                ProxyRoster.evict(primary, member);
            }
        }
        firstSeen = seen;
    }

    private void leave() {
        lease = Lease.NONE;
        if (attemptedBeat == 0) {
            return;
        }
        ServerRule rule = server;
        try (Connection primary = pools.source(rule, rule.primary()).getConnection()) {
            ProxyRoster.remove(primary, id);
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Cannot leave the roster of server {}; other proxies will evict this one", rule.name(), e);
        }
    }

    /** Gives up the lease and the entry. Completes when that has been tried. */
    CompletableFuture<Void> stop() {
        return watcher.stop();
    }
}
