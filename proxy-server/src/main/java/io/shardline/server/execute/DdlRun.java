package io.shardline.server.execute;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.WrittenRows;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Carries out a {@link Route.Ddl}. One table goes first and alone, so that a statement which is simply wrong changes
 * nothing and gets the server's own error.
 */
final class DdlRun {
    private static final Set<String> FIRST_WORDS = Set.of("CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME");
    private static final List<ErrorCode> FOUND_AFTER_COMMIT = List.of(
            ErrorCode.NO_SUCH_TABLE, ErrorCode.UNKNOWN_TABLE, ErrorCode.TABLE_EXISTS, ErrorCode.DATABASE_EXISTS);

    private final Execution execution;
    private final Services services;
    private final Route.Ddl route;
    private final List<Piece> pieces;

    DdlRun(Execution execution, Route.Ddl route) {
        this.execution = execution;
        this.services = execution.services();
        this.route = route;
        this.pieces = Piece.of(route.statements());
    }

    /** One server commits before DDL even finds its table missing, and here the planner may give such an error first. */
    static CompletableFuture<OkPacket> committingOnFailure(
            Tokens statement, CompletableFuture<OkPacket> routed, Session session) {
        return routed.exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            boolean commits = FIRST_WORDS.contains(statement.word(0))
                    && !statement.is(1, "TEMPORARY")
                    && FOUND_AFTER_COMMIT.stream().anyMatch(error::is);
            return commits ? session.transactions().commit().thenCompose(done -> routed) : routed;
        });
    }

    CompletableFuture<OkPacket> run() {
        CompletableFuture<Void> committed = execution.session().transactions().commit();
        if (pieces.isEmpty()) {
            return committed.thenApply(done -> OkPacket.EMPTY);
        }
        return committed
                .thenCompose(done -> execution.onLoop(services.control().beforeDdl(route)))
                .thenCompose(allowed -> Failures.always(Failures.attempt(this::apply), failure -> announce()))
                .thenApply(done -> summary());
    }

    private CompletableFuture<Void> apply() {
        execution.finishDespiteFailure();
        // One clock, for the defaults that a new column gives the copies of a broadcast row.
        Demand demand = Demand.plain(execution.settingsAtOneTime());
        return execution.withConnections(
                pieces,
                demand,
                () -> execution
                        .runFirstPiece()
                        .thenCompose(accepted -> execution
                                .runPieces(Leg.Pace.STEPWISE)
                                .exceptionally(failure -> {
                                    throw incomplete(Failures.toError(failure));
                                })));
    }

    private SqlException incomplete(SqlException cause) {
        List<String> missed = pieces.stream()
                .filter(piece -> !piece.hasSucceeded())
                .map(piece -> piece.statement().shard().name())
                .toList();
        return ErrorCode.INCOMPLETE_DDL.exception(
                pieces.size() - missed.size(),
                pieces.size(),
                String.join(", ", missed.stream().distinct().toList()),
                cause.getMessage());
    }

    private CompletableFuture<Void> announce() {
        WrittenRows written = new WrittenRows();
        pieces.forEach(piece -> written.add(piece.statement(), true));
        return written.publish(services.balancer(), execution.loop())
                .thenCompose(pinned -> execution.onLoop(services.control().afterDdl(route)))
                .thenCompose(known -> execution.onLoop(services.ids().afterDdl(route)));
    }

    private OkPacket summary() {
        execution.keepWarnings(pieces.subList(0, 1));
        long affected = pieces.stream()
                .filter(piece -> piece.statement().tables().stream()
                        .noneMatch(table -> table.name().startsWith(GlobalIndex.PREFIX)))
                .mapToLong(piece -> piece.result().affectedRows())
                .sum();
        execution.session().history().affected(affected);
        return new OkPacket(affected, 0, 0, pieces.get(0).result().warnings(), OkPacket.EMPTY.info());
    }
}
