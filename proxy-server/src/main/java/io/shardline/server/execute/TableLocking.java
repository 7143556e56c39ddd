package io.shardline.server.execute;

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
                .thenCompose(unlocked -> {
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
                })
                .thenRun(() -> {
                    session.setLockedTables(tables);
                    session.history().warned(List.of(), 0);
                });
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
            LockedTables left = locked.after(statement, session.context());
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
