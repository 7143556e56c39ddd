package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transaction;
import io.shardline.server.transaction.Transactions;
import io.shardline.server.transaction.WrittenRows;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Carries out a {@link Route.Write}, all or nothing. */
final class WriteRun {
    /** What an upsert of one row reports when it updated a row. */
    private static final int UPDATED_BY_UPSERT = 2;

    private final Execution execution;
    private final Session session;
    private final Route.Write route;
    private final Tokens statement;
    private final List<Piece> pieces;
    private long serverId;

    WriteRun(Execution execution, Route.Write route, Tokens statement) {
        this.execution = execution;
        this.session = execution.session();
        this.route = route;
        this.statement = statement;
        this.pieces = Piece.of(
                route.upkeep().isEmpty()
                        ? route.statements()
                        : Stream.concat(route.statements().stream(), route.upkeep().stream())
                                .toList());
    }

    CompletableFuture<OkPacket> run() {
        return runUnreported().thenApply(done -> summary(route.generatedId()));
    }

    /** Writes, and leaves the session's history as it is until {@link #summary}. */
    CompletableFuture<Void> runUnreported() {
        ExplicitIds explicit = route.explicitIds();
        return explicit == null
                ? write()
                : execution
                        .onLoop(execution.services().ids().observe(explicit.table(), explicit.highest()))
                        .thenCompose(raised -> write());
    }

    long affectedRows() {
        return counted().stream()
                .mapToLong(piece -> piece.result().affectedRows())
                .sum();
    }

    private List<Piece> counted() {
        return pieces.subList(0, route.copies() ? 1 : route.statements().size());
    }

    private CompletableFuture<Void> write() {
        Demand demand = new Demand(
                pieces.size() > 1 ? execution.settingsAtOneTime() : session.settings(),
                ReadMode.PRIMARY,
                true,
                true,
                Demand.Concurrency.NONE);
        return writing(execution, pieces, demand, route.pinsServer(), this::runPieces);
    }

    private CompletableFuture<Void> runPieces() {
        if (route.serverIds()) {
            return runAndAskForId(pieces.get(0).connection());
        }
        CompletableFuture<Void> run = execution.runPieces(Leg.Pace.STEPWISE);
        return route.copies() ? run.thenRun(this::requireCopiesAgree) : run;
    }

    /** An OK packet's id may be an explicit one, or an updated row's. Only LAST_INSERT_ID() tells a generated one. */
    private CompletableFuture<Void> runAndAskForId(BackendConnection connection) {
        CompletableFuture<OkPacket> cleared = connection.queue("DO LAST_INSERT_ID(0)");
        return execution
                .runPieces(Leg.Pace.STEPWISE)
                .thenCompose(done -> cleared)
                .thenCompose(done -> {
                    CompletableFuture<CollectedRows> id = connection.select("SELECT LAST_INSERT_ID() LIMIT 1");
                    connection.flush();
                    return id.thenAccept(rows -> serverId = Long.parseUnsignedLong(rows.text(0, 0)));
                });
    }

    private void requireCopiesAgree() {
        if (pieces.stream()
                        .mapToLong(piece -> piece.result().affectedRows())
                        .distinct()
                        .count()
                > 1) {
            throw ErrorCode.COPIES_DIFFER.exception(
                    pieces.get(0).statement().tables().get(0).logicalName());
        }
    }

    /** Does work that writes: atomically, and so that later reads see it. See {@link WrittenRows#add}. */
    static CompletableFuture<Void> writing(
            Execution execution,
            List<Piece> pieces,
            Demand demand,
            boolean anywhere,
            Supplier<CompletableFuture<Void>> work) {
        Transactions transactions = execution.session().transactions();
        boolean several = pieces.size() > 1;
        return transactions.around(several, () -> {
            Transaction transaction = transactions.current();
            if (transaction == null) {
                WrittenRows written = new WrittenRows();
                written.add(pieces.get(0).statement(), anywhere);
                return Failures.always(
                        execution.withConnections(pieces, demand, work),
                        failure -> written.publish(execution.services().balancer(), execution.loop()));
            }
            return execution.withConnections(pieces, demand, () -> {
                pieces.forEach(piece -> transaction.willWrite(piece.statement(), anywhere));
                return several && transactions.outlivesStatement()
                        ? execution.markStatement().thenCompose(marked -> work.get())
                        : work.get();
            });
        });
    }

    OkPacket summary(long generatedId) {
        List<Piece> counted = counted();
        OkPacket total = WriteTotals.of(counted, statement);
        execution.keepWarnings(counted);
        session.history().affected(total.affectedRows());
        if (serverId != 0) {
            session.history().generated(serverId);
        }
        // A server reports an id only if it stored a row, and an updated row's id is not a generated one.
        boolean inserted = total.insertId() != 0 && !isUpsertThatUpdated(total);
        if (!inserted || generatedId == 0) {
            return total;
        }
        long id = generatedId;
        session.history().generated(id);
        return new OkPacket(total.affectedRows(), id, total.status(), total.warnings(), total.info());
    }

    private boolean isUpsertThatUpdated(OkPacket total) {
        return total.info().length == 0 && total.affectedRows() == UPDATED_BY_UPSERT && statement.is(0, "INSERT");
    }
}
