package io.shardline.server.transaction;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import io.shardline.server.transaction.Primary.Decision;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes one decider's rows that no branch can need. A missing row means "roll back", so age alone is never enough:
 * each participant must be seen, after the row was read, to have no such branch.
 */
final class DecisionSweep {
    private static final Logger LOG = LoggerFactory.getLogger(DecisionSweep.class);

    /** A replica that is promoted may have a branch's PREPARE and not its COMMIT, so rows outlive any usual lag. */
    private static final long RETENTION_SECONDS = 60;

    private static final long PAUSE_NANOS = SECONDS.toNanos(3);
    private static final int BATCH = 5000;

    private final Peers peers;
    private String after = "";
    private long due = System.nanoTime();

    DecisionSweep(Peers peers) {
        this.peers = peers;
    }

    /** Whether a pass is under way, or the next should begin. */
    boolean isDue() {
        return System.nanoTime() - due >= 0;
    }

    /** Looks at one batch. */
    void step(Primary decider) throws SQLException {
        String from = after;
        after = "";
        due = System.nanoTime() + PAUSE_NANOS;
        List<Decision> old = decider.decisionsOlderThan(RETENTION_SECONDS, from, BATCH);
        Map<String, Optional<Set<String>>> prepared = new HashMap<>();
        List<Decision> finished = old.stream()
                .filter(decision -> decision.participants().stream()
                        .allMatch(server -> prepared.computeIfAbsent(server, this::preparedOn)
                                .map(xids -> !xids.contains(decision.xid()))
                                .orElse(false)))
                .toList();
        if (!finished.isEmpty()) {
            decider.delete(finished);
        }
        if (old.size() == BATCH) {
            after = old.get(BATCH - 1).xid();
            due = System.nanoTime();
        }
    }

    /** The xids that have a prepared branch on a server; empty if that cannot be known now. */
    private Optional<Set<String>> preparedOn(String server) {
        try {
            Optional<Primary> found = peers.named(server);
            if (found.isEmpty()) {
                return Optional.empty();
            }
            try (Primary participant = found.get()) {
                Set<BranchId> branches = participant.preparedBranches();
                participant.requireUndisputed();
                return Optional.of(
                        branches.stream().map(branch -> branch.xid().text()).collect(toSet()));
            }
        } catch (SQLException e) {
            LOG.debug("Keeping the decision rows that concern server {}", server, e);
            return Optional.empty();
        }
    }
}
