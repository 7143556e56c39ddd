package io.shardline.server.execute;

import io.shardline.protocol.ColumnType;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.session.History;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transactions;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries out the statements that concern the session rather than tables. */
final class ControlRun {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private ControlRun() {}

    static CompletableFuture<OkPacket> run(
            Control control, Tokens tokens, StatementExecutor executor, ResultStream out) {
        Session session = executor.session();
        if (control instanceof Control.ShowConditions show) {
            showConditions(show, session, out);
        } else if (control instanceof Control.CountConditions count) {
            countConditions(count.errorsOnly(), session, out);
        } else if (control instanceof Control.SetVariables set) {
            return new SetRun(executor, tokens, set.assignments())
                    .run()
                    .thenApply(warnings -> changed(session, warnings));
        } else {
            return change(control, executor).thenApply(done -> changed(session, 0));
        }
        return CompletableFuture.completedFuture(OkPacket.EMPTY);
    }

    private static OkPacket changed(Session session, int warnings) {
        session.history().affected(0);
        return new OkPacket(0, 0, 0, warnings, OkPacket.EMPTY.info());
    }

    private static CompletableFuture<Void> change(Control control, StatementExecutor executor) {
        Session session = executor.session();
        Transactions transactions = session.transactions();
        if (control instanceof Control.Begin begin) {
            CompletableFuture<Void> begun = transactions.begin(begin.characteristics());
            return begin.consistentSnapshot()
                    ? begun.thenCompose(done -> transactions.keepsSnapshot() ? executor.takeSnapshots() : begun)
                    : begun;
        } else if (control instanceof Control.End end) {
            return transactions.end(end.commit(), end.chain());
        } else if (control instanceof Control.Savepoint savepoint) {
            return transactions.savepoint(savepoint.name());
        } else if (control instanceof Control.RollbackToSavepoint savepoint) {
            return transactions.leaveSavepoint(savepoint.name(), true);
        } else if (control instanceof Control.ReleaseSavepoint savepoint) {
            return transactions.leaveSavepoint(savepoint.name(), false);
        } else if (control instanceof Control.SetTransaction set) {
            HeldVariables variables = new HeldVariables(session);
            variables.add(set.session(), set.characteristics());
            return variables.apply();
        } else if (control instanceof Control.Use use) {
            session.use(use.database());
        } else if (control instanceof Control.Kill kill) {
            executor.kill(kill.connectionId(), kill.queryOnly());
        } else if (!(control instanceof Control.Nothing)) {
            throw new IllegalArgumentException(control.toString());
        }
        return DONE;
    }

    private static void showConditions(Control.ShowConditions show, Session session, ResultStream out) {
        List<List<String>> rows = session.history().conditions().stream()
                .filter(condition -> condition.isError() || !show.errorsOnly())
                .skip(show.offset())
                .limit(show.limit())
                .map(condition -> List.of(condition.level(), Integer.toString(condition.code()), condition.message()))
                .toList();
        OwnRows.send(
                List.of(
                        OwnRows.text("Level", session),
                        OwnRows.number("Code", ColumnType.LONG, session),
                        OwnRows.text("Message", session)),
                rows,
                session,
                out);
    }

    private static void countConditions(boolean errorsOnly, Session session, ResultStream out) {
        History history = session.history();
        String name = errorsOnly ? "@@session.error_count" : "@@session.warning_count";
        long count = errorsOnly ? history.errorCount() : history.warningCount();
        OwnRows.send(
                List.of(OwnRows.number(name, ColumnType.LONGLONG, session)),
                List.of(List.of(Long.toString(count))),
                session,
                out);
    }
}
