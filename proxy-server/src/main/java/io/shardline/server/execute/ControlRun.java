package io.shardline.server.execute;

import com.google.common.primitives.Longs;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.control.Characteristics;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transactions;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Carries out the statements that concern the session rather than tables. */
final class ControlRun {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private static final Control BEGIN = new Control.Begin(Characteristics.NONE, false);

    private ControlRun() {}

    static CompletableFuture<OkPacket> run(
            Control control, Tokens tokens, StatementExecutor executor, ResultStream out) {
        Session session = executor.session();
        if (control instanceof Control.ShowConditions show) {
            Diagnostics.show(show, session, out);
            return CompletableFuture.completedFuture(OkPacket.EMPTY);
        } else if (control instanceof Control.CountConditions count) {
            Diagnostics.count(count.errorsOnly(), session, out);
            return CompletableFuture.completedFuture(OkPacket.EMPTY);
        } else if (control instanceof Control.GetDiagnostics get) {
            return Diagnostics.get(get, tokens, executor).thenApply(warnings -> changed(session, warnings));
        } else if (control instanceof Control.Signal) {
            return Diagnostics.signal(tokens, executor, out);
        } else if (control instanceof Control.SetVariables set) {
            return new SetRun(executor, tokens, set.assignments())
                    .run()
                    .thenApply(warnings -> changed(session, warnings));
        } else if (control instanceof Control.SetStatement set) {
            return new SetRun(executor, tokens, set.assignments()).runFor(set.statement(), out);
        } else if (control instanceof Control.Prepare prepare) {
            return new PreparedRun(executor, tokens).prepare(prepare);
        } else if (control instanceof Control.Execute execute) {
            return new PreparedRun(executor, tokens).execute(execute, out);
        } else if (control instanceof Control.ExecuteImmediate execute) {
            return new PreparedRun(executor, tokens).execute(execute, out);
        } else if (control instanceof Control.LockTables lock) {
            return inTime(TableLocking.lock(lock, tokens, executor), executor).thenApply(done -> changed(session, 0));
        } else if (control instanceof Control.Kill kill) {
            return kill(kill, tokens, executor).thenApply(done -> changed(session, 0));
        } else if (control instanceof Control.Temporary) {
            return inTime(new TemporaryRun(executor, out).run(tokens), executor);
        } else if (control instanceof Control.CallProcedure call) {
            return inTime(CallRun.run(executor, call, tokens, out), executor);
        }
        return change(control, executor).thenApply(done -> changed(session, 0));
    }

    /** Runs a statement on tables for a session that has temporary or locked ones. */
    static CompletableFuture<OkPacket> runPinned(Tokens statement, StatementExecutor executor, ResultStream out) {
        CompletableFuture<OkPacket> temporary = new TemporaryRun(executor, out).runIfTemporary(statement);
        return temporary != null
                ? inTime(temporary, executor)
                : TableLocking.under(executor.session(), statement, () -> executor.route(statement, out));
    }

    private static CompletableFuture<Void> kill(Control.Kill kill, Tokens tokens, StatementExecutor executor) {
        return Expressions.evaluate(executor, tokens, List.of(kill.connectionId()))
                .thenAccept(evaluated -> {
                    String text = evaluated.values().get(0).text();
                    Long id = Longs.tryParse(text);
                    if (id == null) {
                        throw ErrorCode.UNKNOWN_THREAD.exception(text);
                    }
                    if (kill.queryOnly() && id == executor.session().client().connectionId()) {
                        throw ErrorCode.INTERRUPTED.exception();
                    }
                    executor.kill(id, kill.queryOnly());
                });
    }

    private static <T> CompletableFuture<T> inTime(CompletableFuture<T> statement, StatementExecutor executor) {
        return executor.activity().within(executor.session().context().user().queryTimeout(), statement);
    }

    private static OkPacket changed(Session session, int warnings) {
        session.history().affected(0);
        return new OkPacket(0, 0, 0, warnings, OkPacket.EMPTY.info());
    }

    private static CompletableFuture<Void> change(Control control, StatementExecutor executor) {
        Session session = executor.session();
        Transactions transactions = session.transactions();
        if (control instanceof Control.Begin begin) {
            CompletableFuture<Void> begun =
                    TableLocking.unlock(session).thenCompose(unlocked -> transactions.begin(begin.characteristics()));
            return begin.consistentSnapshot()
                    ? begun.thenCompose(
                            done -> transactions.keepsSnapshot() ? Snapshots.takeForTransaction(executor) : begun)
                    : begun;
        } else if (control instanceof Control.End end) {
            // Like BEGIN, a chained transaction ends the table locks.
            return end.chain() && session.lockedTables() != null
                    ? transactions.end(end.commit(), false).thenCompose(done -> change(BEGIN, executor))
                    : transactions.end(end.commit(), end.chain());
        } else if (control instanceof Control.UnlockTables) {
            return TableLocking.unlock(session);
        } else if (control instanceof Control.Deallocate deallocate) {
            PreparedRun.deallocate(deallocate.name(), session);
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
        } else if (!(control instanceof Control.Nothing)) {
            throw new IllegalArgumentException(control.toString());
        }
        return DONE;
    }
}
