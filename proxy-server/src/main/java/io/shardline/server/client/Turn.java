package io.shardline.server.client;

import io.shardline.config.UserLimits;
import io.shardline.config.UserRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.server.access.Places;
import io.shardline.server.backend.Failures;
import io.shardline.server.execute.Activity;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A session's place under its user's {@code max-concurrency}. It lasts for as long as the session has connections to
 * the servers: for a statement, a transaction, or locks and temporary tables.
 */
final class Turn {
    private static final Set<String> BRIEF = Functions.words("COMMIT KILL ROLLBACK SELECT SET USE");
    private static final Set<String> BRIEF_CALLS = Functions.words(
            "CONCAT CONNECTION_ID CONVERT_TZ CURRENT_USER DATABASE NOW REPLACE SCHEMA TIMEDIFF USER UTC_TIMESTAMP VERSION");

    private final Places places;
    private final Session session;
    private final Activity activity;
    private final Supplier<Generation> newest;
    private boolean held;

    Turn(Places places, Session session, Activity activity, Supplier<Generation> newest) {
        this.places = places;
        this.session = session;
        this.activity = activity;
        this.newest = newest;
    }

    /** Does the statement's work, once it is the session's turn. */
    <T> CompletableFuture<T> run(Tokens statement, Supplier<CompletableFuture<T>> work) {
        if (!held && (limits().concurrency() == 0 || isBrief(statement))) {
            return work.get();
        }
        held = held || places.tryTake(limits().concurrency());
        return (held ? Failures.attempt(work) : await().thenCompose(placed -> work.get()))
                .whenComplete((result, failure) -> {
                    if (!session.transactions().isActive() && session.pins().isEmpty()) {
                        end();
                    }
                });
    }

    /** A user whose places are all taken must still be able to connect a driver, and to KILL. */
    private boolean isBrief(Tokens statement) {
        return BRIEF.contains(statement.word(0))
                && !(session.inTransaction() && (statement.is(0, "SELECT") || statement.is(0, "SET")))
                && IntStream.range(1, statement.count())
                        .noneMatch(i -> statement.is(i, "FROM")
                                || statement.is(i, "FOR")
                                || statement.is(i, "TABLE")
                                || (statement.is(i, "(") && !BRIEF_CALLS.contains(statement.word(i - 1)))
                                || Functions.isStoredFunction(statement, i));
    }

    private CompletableFuture<Void> await() {
        UserRule user = session.context().user();
        UserLimits limits = user.limits();
        CompletableFuture<Void> ticket = places.await(limits.concurrency());
        Future<?> deadline = session.client()
                .loop()
                .schedule(
                        () -> places.withdraw(
                                ticket,
                                ErrorCode.QUEUE_TIMEOUT.exception(
                                        user.name(),
                                        limits.concurrency(),
                                        limits.queueTimeout().toMillis())),
                        limits.queueTimeout().toNanos(),
                        TimeUnit.NANOSECONDS);
        activity.whenInterrupted(() -> places.withdraw(ticket, ErrorCode.INTERRUPTED.exception()));
        return ticket.whenCompleteAsync(
                        (placed, failure) -> deadline.cancel(false),
                        session.client().loop())
                .thenRun(() -> {
                    held = true;
                    session.follow(newest.get());
                });
    }

    void end() {
        if (held) {
            held = false;
            places.release(limits().concurrency());
        }
    }

    private UserLimits limits() {
        return session.context().user().limits();
    }
}
