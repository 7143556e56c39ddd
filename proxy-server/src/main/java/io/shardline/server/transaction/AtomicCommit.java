package io.shardline.server.transaction;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.server.backend.Failures;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits writes on several servers, all or none.
 *
 * <p>The decider, which is the transaction's first server, inserts a decision row in its own open transaction; the
 * other writers prepare; the decider's COMMIT is the decision; the others commit. So the row tells {@link
 * BranchRecovery} the {@link Outcome} of any branch that this leaves prepared.
 */
final class AtomicCommit {
    private static final Logger LOG = LoggerFactory.getLogger(AtomicCommit.class);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Xid xid;
    private final Branch decider;
    private final List<Branch> participants;
    private final Decisions decisions;
    private final Executor loop;

    AtomicCommit(Xid xid, Branch decider, List<Branch> participants, Decisions decisions, Executor loop) {
        this.xid = xid;
        this.decider = decider;
        this.participants = participants;
        this.decisions = decisions;
        this.loop = loop;
    }

    CompletableFuture<Void> run() {
        return recordDecision()
                .thenCompose(recorded -> onEach(participants, branch -> branch.prepare(xid)))
                .exceptionallyCompose(this::rollBack)
                .thenCompose(prepared -> decide())
                .thenCompose(decided -> onEach(participants, this::commitPrepared));
    }

    /** Comes strictly before any PREPARE, or a prepared branch could be found without a row and be rolled back. */
    private CompletableFuture<Void> recordDecision() {
        List<String> servers = participants.stream()
                .map(branch -> branch.server().rule().name())
                .toList();
        decider.queueOwnerLock(xid);
        return decider.connection()
                .execute(Primary.insertDecision(xid, servers))
                .thenAccept(ok -> {
                    if (!ok.has(ServerStatus.IN_TRANSACTION)) {
                        throw ErrorCode.TRANSACTION_ABORTED.exception(
                                decider.connection().endpoint() + " had already ended its part");
                    }
                });
    }

    private CompletableFuture<Void> rollBack(Throwable failure) {
        SqlException cause = Failures.toError(failure);
        return CompletableFuture.allOf(decider.rollback(), onEach(participants, Branch::rollback))
                .handle((done, alsoFailed) -> {
                    throw cause.is(ErrorCode.CONNECTION_LOST)
                            ? ErrorCode.TRANSACTION_ABORTED.exception("a server was lost before the commit")
                            : cause;
                });
    }

    private CompletableFuture<Void> decide() {
        return decider.commitAlone().thenCompose(ok -> DONE).exceptionallyCompose(this::askDecider);
    }

    /** Without the decider's reply, only its row can tell what it did. Closing the connection makes that final. */
    private CompletableFuture<Void> askDecider(Throwable failure) {
        String reason = Failures.toError(failure).getMessage();
        decider.connection().close();
        return decisions
                .awaitOutcome(decider.server().rule(), xid)
                .thenComposeAsync(
                        outcome -> switch (outcome) {
                            case COMMIT -> DONE;
                            case ROLLBACK -> rollBackUndecided(reason);
                            case UNDECIDED -> throw inDoubt(reason);
                        },
                        loop);
    }

    /**
     * A row is also missing once it has been swept, which needs every branch to have ended. So the transaction is known
     * not to have committed only if the branches are still there to be rolled back.
     */
    private CompletableFuture<Void> rollBackUndecided(String reason) {
        return onEach(participants, Branch::rollback).handle((done, failure) -> {
            throw failure != null
                    ? inDoubt(reason)
                    : ErrorCode.TRANSACTION_ABORTED.exception(
                            decider.connection().endpoint() + " did not commit it");
        });
    }

    private SqlException inDoubt(String reason) {
        LOG.warn("Transaction {} is in doubt until recovery ends it: {}", xid.text(), reason);
        return unknown(decider);
    }

    /** Success must mean that the client's next read sees the writes, so a lost branch is waited for. */
    private CompletableFuture<Void> commitPrepared(Branch participant) {
        return participant.commitPrepared().thenCompose(ok -> DONE).exceptionallyCompose(failure -> {
            String reason = Failures.toError(failure).getMessage();
            participant.connection().close();
            BranchId branch = new BranchId(xid, participant.connection().threadId());
            return decisions
                    .awaitRecovery(participant.server().rule(), branch)
                    .thenAcceptAsync(
                            recovered -> {
                                if (!recovered) {
                                    LOG.warn("Branch {} is left for recovery to commit: {}", branch.sql(), reason);
                                    throw ErrorCode.COMMIT_INCOMPLETE.exception(xid.text(), reason);
                                }
                            },
                            loop);
        });
    }

    static SqlException unknown(Branch branch) {
        return ErrorCode.COMMIT_UNKNOWN.exception(branch.connection().endpoint() + " did not confirm it");
    }

    /** Takes a step on all branches at once, and ends when all have. */
    static CompletableFuture<Void> onEach(List<Branch> branches, Function<Branch, CompletableFuture<?>> step) {
        CompletableFuture<?>[] steps = new CompletableFuture<?>[branches.size()];
        Arrays.setAll(steps, i -> step.apply(branches.get(i)));
        return CompletableFuture.allOf(steps);
    }
}
