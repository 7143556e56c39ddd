package io.shardline.server.transaction;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.server.metrics.ProxyMetrics;
import io.shardline.server.metrics.UnresolvedBranch;
import io.shardline.server.replica.ReadBalancer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends the prepared branches that interrupted commits left on one server, as their decision rows say. Every proxy does
 * so, and needs nothing but the servers; two that meet at one branch reach the same outcome.
 */
final class BranchRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(BranchRecovery.class);

    /** MariaDB can answer OK to an XA COMMIT that races the owner's disconnect, and yet not commit. */
    private static final long DISCONNECT_NANOS = SECONDS.toNanos(1);

    /** A commit that takes longer belongs to a frozen or unreachable proxy, whose connections could stay for hours. */
    private static final long PATIENCE_NANOS = SECONDS.toNanos(10);

    private static final class Sighting {
        final long first = System.nanoTime();
        boolean ownerless;
        long ownerlessSince;

        @Nullable
        String obstacle;

        boolean isOverdue() {
            return System.nanoTime() - first > PATIENCE_NANOS;
        }

        /** Whether the owner has been gone for long enough. */
        boolean isAbandoned(boolean hasOwner) {
            if (!ownerless) {
                ownerlessSince = System.nanoTime();
            }
            ownerless = !hasOwner;
            return ownerless && System.nanoTime() - ownerlessSince >= DISCONNECT_NANOS;
        }
    }

    private final Peers peers;
    private final ReadBalancer balancer;
    private final ProxyMetrics metrics;
    private final Map<BranchId, Sighting> sightings = new HashMap<>();

    BranchRecovery(Peers peers, ReadBalancer balancer, ProxyMetrics metrics) {
        this.peers = peers;
        this.balancer = balancer;
        this.metrics = metrics;
    }

    void round(Primary participant) throws SQLException {
        Set<BranchId> prepared = participant.preparedBranches();
        sightings.keySet().retainAll(prepared);
        metrics.unresolvedBranches(
                participant.server(),
                sightings.entrySet().stream()
                        .map(seen -> new UnresolvedBranch(
                                participant.server(),
                                seen.getKey().sql(),
                                Duration.ofNanos(System.nanoTime() - seen.getValue().first),
                                seen.getValue().obstacle))
                        .toList());
        for (BranchId branch : prepared) {
            // A branch at first sight is nearly always a commit that is going well.
            Sighting sighting = sightings.putIfAbsent(branch, new Sighting());
            if (sighting != null) {
                try {
                    advance(participant, branch, sighting);
                } catch (SQLException e) {
                    report(participant, branch, sighting, String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private void advance(Primary participant, BranchId branch, Sighting sighting) throws SQLException {
        long owner = participant.holder(branch.ownerLock());
        if (!sighting.isAbandoned(owner != 0) && !(owner != 0 && sighting.isOverdue())) {
            return;
        }
        Optional<Primary> found = peers.deciderOf(branch.xid());
        if (found.isEmpty()) {
            report(participant, branch, sighting, "the server that decides it is down, or is not in these rules");
            return;
        }
        try (Primary decider = found.get()) {
            Outcome outcome = decider.outcome(branch.xid());
            if (outcome == Outcome.UNDECIDED && sighting.isOverdue()) {
                cutOff(
                        decider,
                        decider.holder(branch.xid().ownerLock(branch.xid().deciderThread())),
                        branch);
            }
            if (owner != 0) {
                cutOff(participant, owner, branch);
            } else if (outcome != Outcome.UNDECIDED) {
                settle(participant, branch, outcome == Outcome.COMMIT);
            }
        }
    }

    /** Safe at any step: a prepared branch outlives its connection, and the decider's either committed or rolls back. */
    private static void cutOff(Primary server, long threadId, BranchId branch) throws SQLException {
        if (threadId != 0) {
            LOG.warn(
                    "Closing connection {} of server {}, whose proxy has not finished committing {}",
                    threadId,
                    server.server(),
                    branch.xid().text());
            server.disconnect(threadId);
        }
    }

    private void settle(Primary participant, BranchId branch, boolean commit) throws SQLException {
        boolean settled;
        try {
            settled = participant.settle(branch, commit);
        } finally {
            if (commit) {
                // Which rows it wrote is not known here.
                balancer.wroteAnywhere(participant.server());
            }
        }
        if (settled) {
            metrics.recoveredBranch(participant.server(), commit);
            LOG.info(
                    "{} the interrupted transaction {} on server {}",
                    commit ? "Committed" : "Rolled back",
                    branch.xid().text(),
                    participant.server());
        }
    }

    private static void report(Primary participant, BranchId branch, Sighting sighting, String reason) {
        if (sighting.obstacle == null) {
            LOG.warn("Branch {} stays prepared on server {} for now: {}", branch.sql(), participant.server(), reason);
        }
        sighting.obstacle = reason;
    }
}
