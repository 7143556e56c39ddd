package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.DdlTargets;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.session.TemporaryDdl;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Assignments;
import io.shardline.server.session.History;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link TemporaryDdl}, on the connection that the session then keeps. */
final class TemporaryRun {
    private final StatementExecutor executor;
    private final Session session;
    private final ResultStream out;

    TemporaryRun(StatementExecutor executor, ResultStream out) {
        this.executor = executor;
        this.session = executor.session();
        this.out = out;
    }

    /** CREATE TEMPORARY or DROP TEMPORARY. */
    CompletableFuture<OkPacket> run(Tokens statement) {
        Names.requireWriter(session.context(), statement.word(0), "*");
        if (session.transactions().isReadOnly()) {
            throw ErrorCode.READ_ONLY_TRANSACTION.exception();
        }
        DdlTargets targets = DdlTargets.of(statement);
        if (targets == null) {
            throw ErrorCode.UNSUPPORTED.exception("temporary objects other than tables");
        }
        TableName name = targets.tables().get(0);
        int query = statement.is(0, "CREATE") ? DdlTargets.queryAfter(statement, name) : -1;
        return query < 0 ? Objects.requireNonNull(runIfTemporary(statement)) : fill(statement, name, query);
    }

    /** Null if the statement concerns no temporary table. */
    @Nullable
    CompletableFuture<OkPacket> runIfTemporary(Tokens statement) {
        TemporaryDdl ddl =
                TemporaryDdl.of(statement, session, session.generation().topology());
        if (ddl == null) {
            return null;
        }
        Tokens rest = ddl.rest();
        return (ddl.commits() ? session.transactions().commit() : CompletableFuture.<Void>completedFuture(null))
                .thenCompose(committed -> apply(ddl.statement(), new Cursor(statement).seek("SELECT")))
                .thenCompose(ok -> rest == null ? CompletableFuture.completedFuture(ok) : executor.execute(rest, out));
    }

    private CompletableFuture<OkPacket> apply(ShardStatement statement, boolean fills) {
        Piece piece = Piece.of(List.of(statement)).get(0);
        Execution execution = executor.newExecution(true);
        CompletableFuture<Void> applied = execution.withConnections(
                List.of(piece),
                Demand.pinning(session.settings(), Pins.Use.TEMPORARY_TABLES),
                () -> Failures.always(
                        // Rows that are copied in may be given ids.
                        Assignments.around(
                                session,
                                piece.connection(),
                                fills ? List.of(Traits.LAST_INSERT_ID) : List.of(),
                                () -> execution.runPieces(Leg.Pace.STEPWISE)),
                        failure -> TemporaryTables.refresh(session, piece.connection(), statement.tables())));
        return Failures.always(
                        applied,
                        failure ->
                                TemporaryTables.letGo(session, statement.shard().server()))
                .thenApply(done -> {
                    PieceWarnings.keep(List.of(piece), execution.session());
                    session.history().affected(piece.result().affectedRows());
                    return piece.result();
                });
    }

    private CompletableFuture<OkPacket> fill(Tokens create, TableName name, int query) {
        if (session.context().temporaryTable(name.database(), name.name()) != null && !create.is(1, "OR")) {
            // The server's error or note.
            return run(Lexer.lex(create.source(0, name.to()) + " (unused INT)", create.dialect()));
        }
        // The router creates the table and then fills it. That will not do if it hides a table of the query, or
        // where a ROLLBACK may follow, after which MariaDB keeps such rows.
        boolean hides = TableNames.of(create).stream()
                .anyMatch(read -> read.from() > query && read.name().equals(name.name()));
        if (!hides && !session.inTransaction()) {
            return executor.route(create, out);
        }
        TemporaryDdl.ViaAnother steps = TemporaryDdl.ViaAnother.of(create, name, query);
        return executor.route(steps.gather(), out)
                .thenCompose(gathered -> Failures.always(
                        Failures.attempt(() -> Objects.requireNonNull(runIfTemporary(steps.create()))),
                        failure -> dropUnseen(steps.drop())));
    }

    private CompletableFuture<OkPacket> dropUnseen(Tokens drop) {
        // Also after a KILL.
        executor.activity().startStatement();
        History seen = session.history();
        session.setHistory(seen.forStep());
        return Failures.attempt(() -> Objects.requireNonNull(runIfTemporary(drop)))
                .whenComplete((dropped, failure) -> session.setHistory(seen));
    }
}
