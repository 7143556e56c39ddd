package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.routing.lex.Tokens;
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

    private final StatementExecutor executor;
    private final Transactions transactions;
    private final Tokens statement;
    private final @Nullable AtomicRun enclosing;
    private @Nullable WriteRun reported;
    private boolean marked;
    private long generatedId;

    /** @param enclosing the steps that these are part of, which then undo them */
    AtomicRun(StatementExecutor executor, Tokens statement, @Nullable AtomicRun enclosing) {
        this.executor = executor;
        this.transactions = executor.session().transactions();
        this.statement = statement;
        this.enclosing = enclosing;
    }

    <T> CompletableFuture<T> around(Supplier<CompletableFuture<T>> steps) {
        return transactions.around(
                true, () -> Failures.always(Failures.attempt(steps), failure -> undoIf(failure != null)));
    }

    /** Returns the affected rows. */
    CompletableFuture<Long> write(Route.Write route) {
        generatedId = route.generatedId() != 0 ? route.generatedId() : generatedId;
        if (route.statements().isEmpty() && route.upkeep().isEmpty()) {
            return CompletableFuture.completedFuture(0L);
        }
        WriteRun write = new WriteRun(executor.newExecution(true), route, statement);
        if (!route.statements().isEmpty()) {
            reported = write;
        }
        return write.runUnreported().thenApply(done -> write.affectedRows());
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

    /** The reply of the last {@link #write} that had statements. */
    OkPacket summary() {
        if (reported != null) {
            return reported.summary(generatedId);
        }
        executor.session().history().affected(0);
        return OkPacket.EMPTY;
    }
}
