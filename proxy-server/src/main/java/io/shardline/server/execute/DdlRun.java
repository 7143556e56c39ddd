package io.shardline.server.execute;

import io.shardline.catalog.ChangeClaim;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Route;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.control.DdlClearance;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transactions;
import io.shardline.server.transaction.WrittenRows;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link Route.Ddl}. One table goes first and alone, so that a statement which is simply wrong changes
 * nothing and gets the server's own error.
 */
final class DdlRun {
    private static final Set<String> FIRST_WORDS = Set.of("CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME");
    private static final List<ErrorCode> FOUND_AFTER_COMMIT = List.of(
            ErrorCode.NO_SUCH_TABLE, ErrorCode.UNKNOWN_TABLE, ErrorCode.TABLE_EXISTS, ErrorCode.DATABASE_EXISTS);

    /** The errors with which a server says that a table, column, key or constraint is already there, or already gone. */
    private static final Set<Integer> ALREADY_SO =
            Set.of(1005, 1050, 1051, 1054, 1060, 1061, 1068, 1091, 1146, 1176, 1826, 3821, 3822, 3940);

    private static final long TURN_POLL_MILLIS = 50;

    private final StatementExecutor executor;
    private final Call call;
    private final Route.Ddl route;
    private final Execution execution;
    private final Services services;
    private final List<Piece> pieces = new ArrayList<>();
    private ChangeClaim.Outcome outcome = ChangeClaim.Outcome.UNCHANGED;

    /** The first error that was passed over as {@link #ALREADY_SO}. */
    private @Nullable SqlException passedOver;

    private DdlRun(StatementExecutor executor, Route.Ddl route, Call call) {
        this.executor = executor;
        this.call = call;
        this.route = route;
        this.execution = executor.newExecution(true);
        this.services = execution.services();
    }

    static CompletableFuture<OkPacket> run(StatementExecutor executor, Route.Ddl route, Call call) {
        executor.activity().becomeUnrepeatable();
        DdlRun run = new DdlRun(executor, route, call);
        return executor.session()
                .transactions()
                .commit()
                .thenCompose(committed ->
                        route.statements().isEmpty() ? CompletableFuture.completedFuture(OkPacket.EMPTY) : run.start());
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

    private CompletableFuture<OkPacket> start() {
        // One clock, for the defaults that a new column gives the copies of a broadcast row.
        Settings settings = execution.settingsAtOneTime();
        return execution
                .onLoop(services.control()
                        .changes()
                        .beforeDdl(route, call.statement(), settings.text(Settings.TIMESTAMP)))
                .thenCompose(clearance -> clearance.isEmpty()
                        ? routeAgainShortly()
                        : Failures.always(
                                Failures.attempt(() -> carryOut(clearance.get(), settings)),
                                failure -> execution.onLoop(
                                        services.control().changes().endDdl(route, clearance.get(), outcome))));
    }

    /** The change that this one waits for may alter what it was checked against. */
    private CompletableFuture<OkPacket> routeAgainShortly() {
        CompletableFuture<OkPacket> later = new CompletableFuture<>();
        var unused = execution
                .loop()
                .schedule(
                        () -> later.completeExceptionally(Execution.STALE_ROUTE),
                        TURN_POLL_MILLIS,
                        TimeUnit.MILLISECONDS);
        return later;
    }

    private CompletableFuture<OkPacket> carryOut(DdlClearance clearance, Settings settings) {
        pieces.addAll(Piece.of(clearance.statements()));
        String clock = clearance.claim().resumedClock();
        Demand demand = Demand.plain(clock == null ? settings : settings.with(Map.of(Settings.TIMESTAMP, clock)));
        CompletableFuture<Void> applied =
                Failures.attempt(() -> clearance.mends() ? mend(demand, clock != null) : apply(demand));
        return Failures.always(applied, failure -> announce())
                .thenCompose(announced -> requireAgreement())
                .handle((agreed, failure) -> Optional.ofNullable(failure).map(Failures::toError))
                .thenCompose(error -> error.isEmpty() ? sweep() : sweepDespite(error.get()))
                .thenApply(swept -> {
                    outcome = ChangeClaim.Outcome.COMPLETE;
                    return summary();
                });
    }

    private CompletableFuture<Void> apply(Demand demand) {
        execution.finishDespiteFailure();
        return execution
                .withConnections(
                        pieces,
                        demand,
                        () -> execution.runFirstPiece().thenCompose(accepted -> execution.runPieces(Leg.Pace.STEPWISE)))
                .exceptionally(failure -> {
                    throw stopped(Failures.toError(failure));
                })
                .thenRun(() -> outcome = ChangeClaim.Outcome.PARTIAL);
    }

    /** Where the physical tables differ, each is tried alone, and one that has the change already is no failure. */
    private CompletableFuture<Void> mend(Demand demand, boolean resumed) {
        CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
        for (Piece piece : pieces) {
            all = all.thenCompose(previous -> mend(piece, demand));
        }
        return all.handle((done, failure) -> {
            if (failure != null) {
                throw stopped(Failures.toError(failure));
            }
            if (passedOver != null && !resumed && succeeded().isEmpty()) {
                throw passedOver;
            }
            outcome = ChangeClaim.Outcome.PARTIAL;
            return null;
        });
    }

    private CompletableFuture<Void> mend(Piece piece, Demand demand) {
        Execution alone = executor.newExecution(true);
        return alone.withConnections(List.of(piece), demand, alone::runFirstPiece)
                .exceptionally(failure -> {
                    SqlException error = Failures.toError(failure);
                    if (!ALREADY_SO.contains(error.code())) {
                        throw error;
                    }
                    passedOver = passedOver != null ? passedOver : error;
                    return null;
                });
    }

    private SqlException stopped(SqlException cause) {
        if (succeeded().isEmpty() && !cause.is(ErrorCode.CONNECTION_LOST)) {
            return cause;
        }
        outcome = ChangeClaim.Outcome.PARTIAL;
        return incomplete(cause.getMessage());
    }

    private SqlException incomplete(@Nullable String cause) {
        List<String> missed = pieces.stream()
                .filter(piece -> !piece.hasSucceeded())
                .map(piece -> piece.statement().shard().name())
                .toList();
        int all = route.statements().size();
        return ErrorCode.INCOMPLETE_DDL.exception(
                all - missed.size(),
                all,
                String.join(", ", missed.stream().distinct().toList()),
                String.valueOf(cause));
    }

    private CompletableFuture<Void> requireAgreement() {
        SqlException doubt = passedOver;
        if (doubt == null) {
            return CompletableFuture.completedFuture(null);
        }
        return execution.onLoop(services.control().changes().differences(route)).thenAccept(differences -> {
            if (!differences.isEmpty()) {
                throw incomplete(doubt.getMessage() + "; " + differences.get(0));
            }
        });
    }

    private CompletableFuture<Void> announce() {
        WrittenRows written = new WrittenRows();
        route.statements().forEach(statement -> written.add(statement, true));
        return written.publish(services.balancer(), execution.loop())
                .thenCompose(
                        pinned -> execution.onLoop(services.control().changes().afterDdl(route)))
                .thenCompose(known -> execution.onLoop(services.ids().afterDdl(route)));
    }

    /** A TRUNCATE that stopped half way has left entries without rows, and its sweep deletes all that is left. */
    private CompletableFuture<OkPacket> sweepDespite(SqlException error) {
        if (route.sweep().isEmpty() || outcome != ChangeClaim.Outcome.PARTIAL) {
            throw error;
        }
        return Failures.attempt(this::sweep).exceptionally(failure -> {
            throw error;
        });
    }

    private CompletableFuture<OkPacket> sweep() {
        if (route.sweep().isEmpty()) {
            return CompletableFuture.completedFuture(OkPacket.EMPTY);
        }
        executor.session().follow(services.newest().get());
        return committed(executor, executor.run(new Route.Atomic(Route.Write.upkeepOnly(route.sweep())), call));
    }

    /** For the writes of a statement that has committed the client's transaction, and must not leave another open. */
    static CompletableFuture<OkPacket> committed(StatementExecutor executor, CompletableFuture<OkPacket> writes) {
        Transactions transactions = executor.session().transactions();
        return Failures.always(writes, failure -> failure == null ? transactions.commit() : transactions.rollback());
    }

    private List<Piece> succeeded() {
        return pieces.stream().filter(Piece::hasSucceeded).toList();
    }

    private OkPacket summary() {
        List<Piece> counted = succeeded().stream()
                .filter(piece -> piece.statement().tables().stream()
                        .noneMatch(table -> table.name().startsWith(GlobalIndex.PREFIX)))
                .limit(changesCopies() ? 1 : Long.MAX_VALUE)
                .toList();
        long affected = counted.stream()
                .mapToLong(piece -> piece.result().affectedRows())
                .sum();
        execution.session().history().affected(affected);
        if (counted.isEmpty()) {
            return OkPacket.EMPTY;
        }
        PieceWarnings.keep(counted.subList(0, 1), execution.session());
        OkPacket first = counted.get(0).result();
        String info = new String(first.info(), StandardCharsets.ISO_8859_1)
                .replaceFirst("^Records: \\d+", "Records: " + affected);
        return new OkPacket(affected, 0, 0, first.warnings(), info.getBytes(StandardCharsets.ISO_8859_1));
    }

    private boolean changesCopies() {
        LogicalDatabase database = execution.generation().topology().database(route.database());
        return database != null
                && route.tables().stream()
                        .anyMatch(table -> database.tableToDrop(table).isBroadcast());
    }
}
