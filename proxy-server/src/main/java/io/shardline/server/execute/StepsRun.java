package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.Failures;
import io.shardline.server.transaction.Transactions;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link Route.Atomic}: in a transaction of its own, or else behind a savepoint in the client's. */
final class StepsRun {
    /** No client can give this name: a server allows no NUL in one. The next statement's savepoint replaces it. */
    private static final String SAVEPOINT = "\0steps";

    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final StatementExecutor executor;
    private final Transactions transactions;
    private final Tokens statement;
    private @Nullable WriteRun reported;
    private boolean marked;
    private long generatedId;

    StepsRun(StatementExecutor executor, Tokens statement) {
        this.executor = executor;
        this.transactions = executor.session().transactions();
        this.statement = statement;
    }

    CompletableFuture<OkPacket> run(Route.Atomic steps) {
        return transactions
                .around(
                        true,
                        () -> Failures.always(Failures.attempt(() -> step(steps)), failure -> undoIf(failure != null)))
                .thenApply(done -> summary());
    }

    /** For a statement that has committed the client's transaction, and must not leave another open. */
    CompletableFuture<OkPacket> runAlone(Route.Write write) {
        return Failures.always(
                run(new Route.Atomic(write)),
                failure -> failure == null ? transactions.commit() : transactions.rollback());
    }

    private CompletableFuture<Void> step(Route route) {
        if (route instanceof Route.Atomic steps) {
            return step(steps.first());
        } else if (route instanceof Route.Fetch fetch) {
            return executor.fetch(fetch).thenCompose(this::step);
        } else if (route instanceof Route.NeedsIds insert) {
            return executor.withIds(insert).thenCompose(this::step);
        } else if (route instanceof Route.Then then) {
            return mark().thenCompose(done -> write(then.write()))
                    .thenCompose(affected -> step(then.next().apply(affected)));
        } else if (route instanceof Route.Write last) {
            return write(last).thenAccept(affected -> {});
        }
        throw ErrorCode.INTERNAL.exception(
                "a write cannot have the step " + route.getClass().getSimpleName());
    }

    private CompletableFuture<Long> write(Route.Write route) {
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

    /** A last write undoes itself, so only one that other steps follow needs the savepoint. */
    private CompletableFuture<Void> mark() {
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

    private OkPacket summary() {
        if (reported != null) {
            return reported.summary(generatedId);
        }
        executor.session().history().affected(0);
        return OkPacket.EMPTY;
    }
}
