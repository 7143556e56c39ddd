package io.shardline.server.execute;

import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.transaction.Transactions;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the steps of a {@link Route.Atomic} all or nothing: in a transaction of their own, or behind a savepoint in the client's. */
final class AtomicRun {
    /** No client can give this name: a server allows no NUL in one. The next statement's savepoint replaces it. */
    private static final String SAVEPOINT = "\0steps";

    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Transactions transactions;

    private final @Nullable AtomicRun enclosing;

    private boolean marked;

    /** @param enclosing the steps that these are part of, which then undo them */
    AtomicRun(Transactions transactions, @Nullable AtomicRun enclosing) {
        this.transactions = transactions;
        this.enclosing = enclosing;
    }

    <T> CompletableFuture<T> around(Supplier<CompletableFuture<T>> steps) {
        return transactions.around(
                true, () -> Failures.always(Failures.attempt(steps), failure -> undoIf(failure != null)));
    }

    /** Call before a write that other steps follow. A last write undoes itself. */
    CompletableFuture<Void> mark() {
        if (enclosing != null) {
            return enclosing.mark();
        }
        return marked || !transactions.outlivesStatement()
                ? DONE
                : transactions.savepoint(SAVEPOINT).thenRun(() -> marked = true);
    }

    /** If the undoing fails, the transaction is aborted, and the first error stands. */
    private CompletableFuture<Void> undoIf(boolean failed) {
        // A deadlock or a lost connection has ended the whole transaction already.
        return failed && marked && transactions.current() != null
                ? Failures.attempt(() -> transactions.leaveSavepoint(SAVEPOINT, true))
                        .exceptionally(aborted -> null)
                : DONE;
    }
}
