package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.session.Assignments;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries out a {@link Route.Read}. */
final class ReadRun {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Execution execution;
    private final Session session;
    private final Route.Read route;
    private final List<Piece> pieces;
    private final Delivery delivery;
    private final Leg.Pace pace;
    private long foundRows = -1;

    ReadRun(Execution execution, Route.Read route, ResultStream out) {
        this.execution = execution;
        this.session = execution.session();
        this.route = route;
        this.pieces = Piece.of(route.statements());
        Merge merge = route.merge();
        this.delivery =
                merge == null ? new Relay(execution, pieces.get(0), out) : new MergePump(execution, pieces, merge, out);
        this.pace = out.needsExactFloats() ? Leg.Pace.EXACT_FLOATS : Leg.Pace.PIPELINED;
    }

    /** @param primaryOnly overrides the route's read mode */
    CompletableFuture<ReadRun> run(boolean primaryOnly) {
        ShardStatement first = route.statements().get(0);
        // Only a stored function makes a read need its schema, and that may write.
        boolean mayWrite = first.needsSchema();
        boolean transactional = mayWrite || !first.tables().isEmpty();
        boolean scatter = pieces.size() > 1;
        Demand demand = new Demand(
                scatter && route.usesClock() ? execution.settingsAtOneTime() : session.settings(),
                primaryOnly ? ReadMode.PRIMARY : route.reads(),
                false,
                transactional,
                route.locking() ? Demand.Concurrency.NONE : Demand.Concurrency.SNAPSHOTS);
        if (!transactional) {
            return execution.withConnections(pieces, demand, this::read).thenApply(done -> this);
        }
        CompletableFuture<Void> read = mayWrite
                ? WriteRun.writing(execution, pieces, demand, true, this::read)
                : session.transactions().around(false, () -> execution.withConnections(pieces, demand, this::read));
        return read.thenApply(done -> this);
    }

    List<Piece> pieces() {
        return pieces;
    }

    /** The reading itself, once the pieces have their connections. */
    CompletableFuture<Void> read() {
        if (route.assignedVariables().isEmpty()
                && !route.countsFoundRows()
                && !session.history().skips()) {
            return delivery.run(pace);
        }
        BackendConnection connection = pieces.get(0).connection();
        return Assignments.around(
                session,
                connection,
                route.assignedVariables(),
                () -> delivery.run(pace)
                        .thenCompose(
                                done -> route.countsFoundRows() || isEmptyPage() ? readFoundRows(connection) : DONE));
    }

    /** Only its server knows how many rows such a page has skipped. */
    private boolean isEmptyPage() {
        return delivery instanceof Relay
                && delivery.rows() == 0
                && session.history().skips();
    }

    private CompletableFuture<Void> readFoundRows(BackendConnection connection) {
        CompletableFuture<CollectedRows> count = connection.select("SELECT FOUND_ROWS() LIMIT 1");
        connection.flush();
        return count.thenAccept(rows -> foundRows = Long.parseLong(rows.text(0, 0)));
    }

    /** The reply's last packet. Only this tells the session of the rows and warnings. */
    OkPacket summary() {
        int warnings = PieceWarnings.keep(pieces, execution.session());
        OkPacket first = pieces.get(0).result();
        if (delivery.rows() == Delivery.NO_RESULT) {
            // SELECT ... INTO finds the row that it reports as affected.
            if (!Lexer.lex(route.statements().get(0).sql(), 0, session.dialect())
                    .is(0, "DO")) {
                session.history().found(foundRows < 0 ? first.affectedRows() : foundRows);
            }
            session.history().affected(first.affectedRows());
        } else if (delivery instanceof MergePump pump && pump.found().isPresent()) {
            session.history().found(pump.found().getAsLong());
        } else if (foundRows < 0) {
            session.history().returned(delivery.rows());
        } else {
            session.history().found(foundRows);
        }
        int status = 0;
        for (Piece piece : pieces) {
            status |= piece.result().status();
        }
        return new OkPacket(first.affectedRows(), 0, status, warnings, first.info());
    }

    boolean hasBegun() {
        return delivery.rows() != Delivery.NO_RESULT;
    }

    /** Whether the primary can answer instead, unnoticed by the client. */
    boolean mayRetryOnPrimary(SqlException error) {
        boolean repeatable = !hasBegun()
                && !route.statements().get(0).needsSchema()
                && !session.transactions().outlivesStatement()
                && !session.transactions().isActive();
        return repeatable
                && (error.is(ErrorCode.CONNECTION_LOST)
                        || (error.is(ErrorCode.SERVER_UNAVAILABLE) && execution.choseReplica()));
    }
}
