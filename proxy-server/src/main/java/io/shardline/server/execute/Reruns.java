package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.server.backend.Failures;
import io.shardline.server.move.Passage;
import io.shardline.server.session.Session;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Runs a session's statement again after a failure that has left no trace, and that one server would not have had. */
final class Reruns {
    private static final int DEADLOCK_ATTEMPTS = 20;

    private final Services services;
    private final Session session;
    private final Activity activity;
    private final Passage passage;
    private final PeriodWaits periods;

    /** Whether the running statement is a write in several steps, in a transaction of its own. */
    private boolean ranOwnSteps;

    /** Whether the running statement has left no trace, unless its reply has begun. */
    private boolean onlyReplyIsUnrepeatable;

    Reruns(Services services, Session session, Activity activity, Passage passage, PeriodWaits periods) {
        this.periods = periods;
        this.services = services;
        this.session = session;
        this.activity = activity;
        this.passage = passage;
    }

    void startsWriteInSteps() {
        ranOwnSteps = !session.inTransaction();
    }

    /** @param pure whether the query that gives the reply may be run twice */
    void startsReply(boolean pure) {
        onlyReplyIsUnrepeatable = pure && activity.isRepeatable();
        activity.becomeUnrepeatable();
    }

    void failedBeforeReply(SqlException error) {
        if (onlyReplyIsUnrepeatable && error.is(ErrorCode.NO_SUCH_TABLE)) {
            activity.becomeRepeatable();
        }
    }

    /**
     * A write in several steps takes locks that one server would not. Where it was a transaction of its own, a
     * deadlock has undone all of it, and the client need not know.
     */
    CompletableFuture<OkPacket> despiteDeadlocks(Supplier<CompletableFuture<OkPacket>> attempt) {
        return despiteDeadlocks(DEADLOCK_ATTEMPTS, attempt);
    }

    private CompletableFuture<OkPacket> despiteDeadlocks(int attempts, Supplier<CompletableFuture<OkPacket>> attempt) {
        ranOwnSteps = false;
        return attempt.get().exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            if (attempts == 1 || !ranOwnSteps || !activity.isRepeatable() || !error.is(ErrorCode.DEADLOCK)) {
                throw error;
            }
            return despiteDeadlocks(attempts - 1, attempt);
        });
    }

    /**
     * Starts over if a row needs a new period, if the rules changed before a write was sent, or if a table is missing and the schema has changed:
     * another proxy may just have created it, or dropped the index whose entries it held, or a cutover may have
     * fenced it.
     */
    <T> CompletableFuture<T> underStableRules(Tokens statement, Supplier<CompletableFuture<T>> attempt) {
        Object moveState = passage.startAttempt();
        onlyReplyIsUnrepeatable = false;
        return Failures.attempt(attempt).exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            if (error.is(ErrorCode.NO_SUCH_ROUTINE)) {
                // The next attempt must look for the function again.
                session.generation().router().forget(statement, session);
            }
            MissingPeriods missing = error instanceof MissingPeriods wanted && activity.isRepeatable() ? wanted : null;
            boolean stale = missing != null || error.equals(Execution.STALE_ROUTE);
            if (!stale && !(error.is(ErrorCode.NO_SUCH_TABLE) && activity.isRepeatable())) {
                throw error;
            }
            CompletableFuture<Void> refreshed = missing != null
                    ? periods.provide(missing)
                    : stale
                            ? CompletableFuture.completedFuture(null)
                            : passage.awaitOutcome(
                                    statement, services.control().refresh().exceptionally(failed -> null));
            return refreshed
                    .thenApplyAsync(
                            done -> services.newest().get(), session.client().loop())
                    .thenCompose(newest -> {
                        if (!stale && newest.isSameAs(session.generation()) && !passage.hasChangedSince(moveState)) {
                            passage.requireSettled(statement);
                            throw error;
                        }
                        session.follow(newest);
                        return passage.resume(statement).thenCompose(ready -> underStableRules(statement, attempt));
                    });
        });
    }
}
