package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.session.LockAliases;
import io.shardline.routing.session.LockedTables;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** LOCK TABLES and UNLOCK TABLES: each server's own, on the session's connection to it. */
final class TableLocking {
    private TableLocking() {}

    /** The servers lock one after another, in the order in which writes visit them. */
    static CompletableFuture<Void> lock(Control.LockTables lock, Tokens tokens, StatementExecutor executor) {
        Session session = executor.session();
        LockedTables tables = LockedTables.of(
                lock.locks(), session.context(), session.generation().topology());
        String options = tokens.source(lock.patience().from(), lock.patience().to());
        return session.transactions()
                .commit()
                .thenCompose(committed -> unlock(session))
                .thenCompose(unlocked -> hold(tables, options, executor))
                .thenRun(() -> session.history().warned(List.of(), 0));
    }

    /** Periods stop coming and going only once a split table is locked, so it may take several tries to lock them all. */
    private static CompletableFuture<Void> hold(LockedTables tables, String options, StatementExecutor executor) {
        Session session = executor.session();
        CompletableFuture<Void> taken = take(tables, options, executor).thenRun(() -> session.setLockedTables(tables));
        if (!tables.hasSplitTables()) {
            return taken;
        }
        CompletableFuture<Void> held = taken.handle((done, failure) -> {
                    if (failure != null && !Failures.toError(failure).is(ErrorCode.NO_SUCH_TABLE)) {
                        throw Failures.toError(failure);
                    }
                    return null;
                })
                .thenCompose(tried -> executor.periods().settle().thenCompose(settled -> {
                    LockedTables now = tables.in(session.generation().topology());
                    if (!now.physicalTables().equals(tables.physicalTables())) {
                        return unlock(session).thenCompose(unlocked -> hold(now, options, executor));
                    }
                    return taken;
                }));
        return Failures.always(
                held, failure -> failure == null ? CompletableFuture.completedFuture(null) : unlock(session));
    }

    private static CompletableFuture<Void> take(LockedTables tables, String options, StatementExecutor executor) {
        Session session = executor.session();
        List<Piece> pieces = Piece.of(tables.statements(options, session.dialect()));
        Execution execution = executor.newExecution(false);
        return Failures.always(
                execution.withConnections(
                        pieces,
                        Demand.pinning(session.settings(), Pins.Use.TABLE_LOCKS),
                        () -> inTransactions(execution, pieces)),
                failure -> failure == null
                        ? CompletableFuture.completedFuture(null)
                        : session.pins().release(Pins.Use.TABLE_LOCKS));
    }

    /** Gives up the session's locks for some work, and then takes them again, whatever comes of that. */
    static CompletableFuture<Void> releasedFor(
            LockedTables tables, StatementExecutor executor, Supplier<CompletableFuture<Void>> work) {
        Session session = executor.session();
        return Failures.always(
                unlock(session).thenCompose(unlocked -> work.get()),
                failure -> hold(tables.in(session.generation().topology()), "", executor));
    }

    /** Notes what a statement has done under the session's locks. */
    static void noteUse(Session session, Tokens statement) {
        LockedTables locked = session.lockedTables();
        if (locked != null && locked.hasSplitTables()) {
            session.setLockedTables(locked.usedBy(statement));
        }
    }

    /** The search for deadlocks sees only holders that are in a transaction. The locks outlast these. */
    private static CompletableFuture<Void> inTransactions(Execution execution, List<Piece> pieces) {
        return Failures.always(
                setAutocommit(0, pieces).thenCompose(done -> execution.runPieces(Leg.Pace.STEPWISE)),
                failure -> setAutocommit(1, pieces));
    }

    private static CompletableFuture<Void> setAutocommit(int value, List<Piece> pieces) {
        return CompletableFuture.allOf(pieces.stream()
                .map(Piece::connection)
                .map(connection -> connection
                        .execute("SET autocommit = " + value)
                        .whenComplete((ok, failure) -> {
                            if (failure != null) {
                                connection.close();
                            }
                        }))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Commits only if tables were locked. */
    static CompletableFuture<Void> unlock(Session session) {
        if (session.lockedTables() == null) {
            return CompletableFuture.completedFuture(null);
        }
        return Failures.always(session.transactions().commit(), failure -> {
            session.setLockedTables(null);
            return session.pins().release(Pins.Use.TABLE_LOCKS);
        });
    }

    /** Runs a statement under the session's table locks, if it has any. */
    static CompletableFuture<OkPacket> under(
            Session session, Tokens statement, Supplier<CompletableFuture<OkPacket>> work) {
        LockedTables locked = session.lockedTables();
        if (locked == null) {
            return work.get();
        }
        locked.check(statement, session.context());
        return work.get().thenCompose(ok -> {
            // The statement may have taken the locks anew.
            LockedTables left =
                    Objects.requireNonNullElse(session.lockedTables(), locked).after(statement, session.context());
            if (left == null) {
                return unlock(session).thenApply(unlocked -> ok);
            }
            session.setLockedTables(left);
            return CompletableFuture.completedFuture(ok);
        });
    }

    /** The statement as it must be sent; see {@link LockAliases}. */
    static ShardStatement aliased(ShardStatement statement, Session session) {
        return session.lockedTables() == null ? statement : LockAliases.added(statement, session.dialect());
    }

    static SqlException unaliased(SqlException error, Session session) {
        return session.lockedTables() == null
                ? error
                : new SqlException(error.code(), error.sqlState(), LockAliases.removed(error.getMessage()));
    }
}
