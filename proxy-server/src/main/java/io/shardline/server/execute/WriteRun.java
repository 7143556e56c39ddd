package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.plan.ExplicitIds;
import io.shardline.routing.plan.Route;
import io.shardline.routing.routine.Triggers;
import io.shardline.routing.transfer.Counts;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Assignments;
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
    private final Execution execution;
    private final Session session;
    private final Route.Write route;
    private final Call call;
    private final List<Piece> pieces;
    private long serverId;

    WriteRun(Execution execution, Route.Write route, Call call) {
        this.execution = execution;
        this.session = execution.session();
        this.route = route;
        this.call = call;
        this.pieces = Piece.of(
                route.upkeep().isEmpty()
                        ? route.statements()
                        : Stream.concat(route.statements().stream(), route.upkeep().stream())
                                .toList());
    }

    CompletableFuture<OkPacket> run() {
        requireSendable();
        ExplicitIds explicit = route.explicitIds();
        CompletableFuture<Void> written = explicit == null
                ? write()
                : execution
                        .onLoop(execution.services().ids().observe(explicit.table(), explicit.highest()))
                        .thenCompose(raised -> write());
        return written.thenApply(done -> summary());
    }

    /** A server hangs up on a longer statement, which would end the client's whole transaction. */
    private void requireSendable() {
        long limit = session.generation().profile().maxAllowedPacket();
        for (Piece piece : pieces) {
            if (piece.statement().sql().length >= limit) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("written out as SQL, a row is larger than max_allowed_packet");
            }
        }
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
        BackendConnection first = pieces.get(0).connection();
        List<String> assigned = assignedVariables();
        // Where the statement sets LAST_INSERT_ID(), that is read back anyway.
        boolean asksForId = route.serverIds() && !assigned.contains(Traits.LAST_INSERT_ID);
        CompletableFuture<Void> run =
                Assignments.around(session, first, assigned, () -> asksForId ? runAndAskForId(first) : runStatements());
        if (!route.reply().rowNumbers().isEmpty()) {
            run = run.exceptionally(failure -> {
                throw totals().renumbered(Failures.toError(failure));
            });
        }
        return route.copies() ? run.thenRun(this::requireCopiesAgree) : run;
    }

    /** With those that triggers assign. The session takes the first server's values, and no other client gets any. */
    private List<String> assignedVariables() {
        List<String> byTriggers = Triggers.variables(
                pieces.get(0).statement(),
                execution.generation().topology(),
                session.dialect().version());
        if (byTriggers.isEmpty()) {
            return route.reply().assignedVariables();
        }
        pieces.forEach(piece -> Assignments.forget(piece.connection(), byTriggers));
        return Stream.concat(route.reply().assignedVariables().stream(), byTriggers.stream())
                .toList();
    }

    private CompletableFuture<Void> runStatements() {
        return route.reply().returnsRows()
                ? ReturnedRows.run(
                        execution,
                        counted(),
                        pieces.subList(0, route.statements().size()),
                        call.out())
                : execution.runPieces(Leg.Pace.STEPWISE);
    }

    private WriteTotals totals() {
        return new WriteTotals(counted(), route.reply().rowNumbers(), call.statement());
    }

    /** An OK packet's id may be an explicit one, or an updated row's. Only LAST_INSERT_ID() tells a generated one. */
    private CompletableFuture<Void> runAndAskForId(BackendConnection connection) {
        CompletableFuture<OkPacket> cleared = connection.queue("DO LAST_INSERT_ID(0)");
        return runStatements().thenCompose(done -> cleared).thenCompose(done -> {
            CompletableFuture<CollectedRows> id = connection.select("SELECT LAST_INSERT_ID() LIMIT 1");
            connection.flush();
            return id.thenAccept(rows -> serverId = Long.parseUnsignedLong(rows.text(0, 0)));
        });
    }

    private void requireCopiesAgree() {
        if (pieces.stream()
                        .map(Piece::result)
                        // An UPDATE may count the rows that it matched, and tell only in its text how many it changed.
                        .map(ok -> List.of(ok.affectedRows(), Counts.of(WriteTotals.info(ok))[1]))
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

    private OkPacket summary() {
        if (route.statements().isEmpty()) {
            session.history().affected(0);
            return OkPacket.EMPTY;
        }
        if (route.reply().rowNumbers().isEmpty() && pieces.size() > 1) {
            RepeatedWarnings.drop(counted(), session);
        }
        WriteTotals totals = totals();
        OkPacket total = totals.reply();
        session.history().warned(totals.conditions(), total.warnings());
        session.history().affected(total.affectedRows());
        if (serverId != 0) {
            session.history().generated(serverId);
        }
        long id = route.generatedId();
        if (id == 0 || !storedGeneratedId(total)) {
            return total;
        }
        session.history().generated(id);
        return new OkPacket(total.affectedRows(), id, total.status(), total.warnings(), total.info());
    }

    /** An only row may have been skipped, or have updated another, whose id the server then reports. */
    private boolean storedGeneratedId(OkPacket total) {
        return route.reply().returnsRows() || total.info().length > 0 || total.insertId() == route.generatedId();
    }
}
