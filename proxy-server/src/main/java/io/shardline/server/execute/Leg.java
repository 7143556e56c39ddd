package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.routing.control.Isolation;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.session.LockAliases;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.ResultSink;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An execution's connection to one server, and the pieces that it carries. */
@SuppressWarnings("FutureReturnValueIgnored") // Each callback reports to the execution.
final class Leg {
    /** How a connection gets its pieces. */
    enum Pace {
        /** All at once. For reads, since a failure does not stop the rest. */
        PIPELINED,
        /** Each after the last has succeeded. */
        STEPWISE,
        /** Stepwise, and through the binary protocol. */
        EXACT_FLOATS
    }

    /** A pooled connection is gone by the time that the client asks, so warnings are fetched as they occur. */
    static final String SHOW_WARNINGS = "SHOW WARNINGS LIMIT " + Condition.MAX_KEPT;

    private final Execution execution;
    private final ServerPools server;
    private final BackendConnection connection;
    private final List<Piece> pieces;
    private final boolean snapshot;
    private @Nullable CompletableFuture<Void> running;
    private int next;
    private long pieceStartNanos;

    /** With {@code snapshot}, the pieces are reads outside any transaction, and are to see the server at one moment. */
    Leg(Execution execution, ServerPools server, BackendConnection connection, List<Piece> pieces, boolean snapshot) {
        this.pieces = pieces;
        this.snapshot = snapshot;
        this.execution = execution;
        this.server = server;
        this.connection = connection;
    }

    /** Runs the remaining pieces. Completes when the connection is quiet again; failures go to {@link Execution#fail}. */
    CompletableFuture<Void> run(Pace pace) {
        Snapshots shared = execution.snapshots();
        if (shared != null && !execution.hasFailed() && shared.starts(connection)) {
            startSnapshot();
        }
        if (pieces.size() == 1 || execution.hasFailed()) {
            return runUpTo(pieces.size(), pace);
        }
        if (snapshot) {
            startSnapshot();
        }
        boolean pipelined = pace == Pace.PIPELINED && !needsSchema();
        pieceStartNanos = System.nanoTime();
        // Few reads have warnings, and one that locks nothing can be repeated to fetch them.
        boolean repeatable = pipelined && !execution.isSerial();
        // The last piece's warnings can wait for its reply, unless the end of a snapshot follows it.
        while (pipelined && next < pieces.size() - (snapshot ? 0 : 1)) {
            Piece piece = pieces.get(next++);
            connection.query(sql(piece), sink(piece)).whenComplete((ok, failure) -> record(piece, ok, failure));
            if (!repeatable) {
                queueShowWarnings(piece);
            }
        }
        CompletableFuture<Void> done = runUpTo(pieces.size(), pace);
        if (snapshot) {
            done = done.thenCompose(read -> endSnapshot());
        }
        running = repeatable ? done.thenCompose(read -> fetchMissedWarnings()) : done;
        return running;
    }

    private CompletableFuture<Void> fetchMissedWarnings() {
        CompletableFuture<Void> fetched = CompletableFuture.completedFuture(null);
        int wanted = execution.session().maxErrorCount();
        int warnings = 0;
        for (int i = 0; i < pieces.size() && warnings < wanted && !execution.hasFailed(); i++) {
            Piece piece = pieces.get(i);
            warnings += piece.result().warnings();
            if (piece.result().warnings() > 0 && piece.conditions().isEmpty()) {
                CompletableFuture<Void> shown = connection
                        .query(sql(piece), null)
                        .thenCombine(
                                connection.select(SHOW_WARNINGS),
                                (ok, rows) -> ok.warnings() > 0 ? rows : new CollectedRows())
                        .thenAccept(rows -> keepWarnings(piece, rows));
                fetched = CompletableFuture.allOf(fetched, shown.exceptionally(failure -> null));
                connection.flush();
            }
        }
        return fetched;
    }

    /** Each statement would otherwise have a snapshot of its own, and could see half of a commit on this very server. */
    private void startSnapshot() {
        if (execution.session().lockedTables() != null) {
            // Nobody else can change the tables, and a transaction's start would unlock them.
            return;
        }
        Generation generation = execution.generation();
        String level = connection.settings().text(generation.flavor().isolationVariable());
        if (Isolation.ofVariable(level.isEmpty() ? generation.profile().isolation() : level)
                != Isolation.REPEATABLE_READ) {
            essential(connection.queue("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
        }
        essential(connection.queue("START TRANSACTION READ ONLY"));
    }

    private CompletableFuture<Void> endSnapshot() {
        return essential(connection.execute("COMMIT"));
    }

    /** Without this step the answer may be wrong, or the connection left in a transaction. */
    private CompletableFuture<Void> essential(CompletableFuture<OkPacket> step) {
        return step.handle((ok, failure) -> {
            if (failure != null) {
                execution.fail(Failures.toError(failure));
                connection.close();
            }
            return null;
        });
    }

    /** Like {@link #run}, for the next piece only. */
    CompletableFuture<Void> runOne() {
        return runUpTo(next + 1, Pace.STEPWISE);
    }

    private CompletableFuture<Void> runUpTo(int end, Pace pace) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        running = done;
        pieceStartNanos = System.nanoTime();
        step(end, pace, done);
        return done;
    }

    private boolean needsSchema() {
        return pieces.stream().anyMatch(piece -> piece.statement().needsSchema());
    }

    private void step(int end, Pace pace, CompletableFuture<Void> done) {
        if (next == end || execution.hasFailed()) {
            done.complete(null);
            return;
        }
        Piece piece = pieces.get(next++);
        CompletableFuture<OkPacket> reply =
                piece.statement().needsSchema() ? sendInSchema(piece, pace) : send(piece, pace);
        reply.whenComplete((ok, failure) -> {
            record(piece, ok, failure);
            if (failure != null) {
                done.complete(null);
            } else if (ok.warnings() == 0) {
                step(end, pace, done);
            } else {
                queueShowWarnings(piece).whenComplete((shown, notShown) -> step(end, pace, done));
                connection.flush();
            }
        });
    }

    private CompletableFuture<OkPacket> sendInSchema(Piece piece, Pace pace) {
        return connection.use(piece.statement().shard().schema()).thenCompose(ready -> {
            RoutineBody.checkFunctions(
                    piece.statement(),
                    execution.session().dialect(),
                    execution.generation().topology());
            return send(piece, pace);
        });
    }

    private CompletableFuture<OkPacket> send(Piece piece, Pace pace) {
        ResultSink receiver = sink(piece);
        if (pace == Pace.EXACT_FLOATS && receiver != null) {
            return connection.queryExactly(sql(piece), receiver);
        }
        CompletableFuture<OkPacket> reply = connection.query(sql(piece), receiver);
        connection.flush();
        return reply;
    }

    private byte[] sql(Piece piece) {
        return TableLocking.aliased(piece.statement(), execution.session()).sql();
    }

    private @Nullable ResultSink sink(Piece piece) {
        Piece.Receiver receiver = piece.receiver();
        return receiver == null || execution.session().lockedTables() == null
                ? receiver
                : new Relabelled(receiver, LockAliases::removed);
    }

    private void record(Piece piece, OkPacket ok, @Nullable Throwable failure) {
        long now = System.nanoTime();
        if (execution.session().trace().isMetered()) {
            execution
                    .services()
                    .metrics()
                    .shard(piece.statement().shard(), connection.endpoint().role())
                    .record(now - pieceStartNanos, failure != null);
        }
        pieceStartNanos = now;
        connection.setPaused(false);
        if (failure == null) {
            piece.succeeded(ok);
        } else {
            piece.failed();
            execution.fail(LogicalNames.in(
                    TableLocking.unaliased(Failures.toError(failure), execution.session()), piece.statement()));
        }
    }

    private CompletableFuture<Void> queueShowWarnings(Piece piece) {
        return connection.select(SHOW_WARNINGS).thenAccept(rows -> {
            // After a statement that had none, a server may still show those of an earlier one, maybe another client's.
            if (piece.hasSucceeded() && piece.result().warnings() > 0) {
                keepWarnings(piece, rows);
            }
        });
    }

    private void keepWarnings(Piece piece, CollectedRows shown) {
        piece.warned(conditions(shown, execution.session(), message -> LogicalNames.in(message, piece.statement())));
    }

    static List<Condition> conditions(CollectedRows rows, Session session, UnaryOperator<String> rename) {
        List<Condition> conditions = new ArrayList<>();
        for (int row = 0; row < rows.size(); row++) {
            String message = String.valueOf(rows.text(row, 2, session.resultEncoding()));
            conditions.add(
                    new Condition(rows.text(row, 0), Integer.parseInt(rows.text(row, 1)), rename.apply(message)));
        }
        return conditions;
    }

    boolean isRunning() {
        return running != null && !running.isDone();
    }

    ServerPools server() {
        return server;
    }

    BackendConnection connection() {
        return connection;
    }
}
