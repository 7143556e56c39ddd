package io.shardline.server.transaction;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.server.backend.Failures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits writes on several servers, all or none.
 *
 * <p>The decider, which is the transaction's first server, inserts a decision row in its own open transaction; the
 * other writers prepare; the decider's COMMIT is the decision; the others commit. So for a prepared branch, a locked
 * decision row means "in progress", a committed one "commit", and none "roll back".
 */
final class AtomicCommit {
    private static final Logger LOG = LoggerFactory.getLogger(AtomicCommit.class);

    private final Xid xid;
    private final Branch decider;
    private final List<Branch> participants;
    private final Decisions decisions;

    AtomicCommit(Xid xid, Branch decider, List<Branch> participants, Decisions decisions) {
        this.xid = xid;
        this.decider = decider;
        this.participants = participants;
        this.decisions = decisions;
    }

    CompletableFuture<Void> run() {
        return recordDecision()
                .thenCompose(recorded -> onEach(participants, Branch::prepare))
                .exceptionallyCompose(this::rollBack)
                .thenCompose(prepared -> decide())
                .thenCompose(decided -> commitParticipants());
    }

    /** Comes strictly before any PREPARE, or a prepared branch could be found without a row and be rolled back. */
    private CompletableFuture<Void> recordDecision() {
        return decider.connection().execute(Decisions.insert(xid)).thenAccept(ok -> {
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

    private CompletableFuture<?> decide() {
        return decider.commitAlone().exceptionally(failure -> {
            // The participants stay prepared: only the decision row can tell what they must do.
            LOG.error(
                    "Transaction {} is in doubt: {}",
                    xid.text(),
                    Failures.toError(failure).getMessage());
            throw unknown(decider);
        });
    }

    private CompletableFuture<Void> commitParticipants() {
        return onEach(participants, Branch::commitPrepared).handle(this::finish);
    }

    private @Nullable Void finish(@Nullable Void committed, @Nullable Throwable failure) {
        if (failure == null) {
            decisions.forget(decider.server().rule(), xid);
            return null;
        }
        String reason = Failures.toError(failure).getMessage();
        LOG.error("Transaction {} is committed, but a branch is still prepared: {}", xid.text(), reason);
        throw ErrorCode.COMMIT_INCOMPLETE.exception(xid.text(), reason);
    }

    static SqlException unknown(Branch branch) {
        return ErrorCode.COMMIT_UNKNOWN.exception(branch.connection().endpoint() + " did not confirm it");
    }

    /** Takes a step on all branches at once, and ends when all have. */
    static CompletableFuture<Void> onEach(List<Branch> branches, Function<Branch, CompletableFuture<?>> step) {
        return CompletableFuture.allOf(branches.stream().map(step).toArray(CompletableFuture<?>[]::new));
    }
}
