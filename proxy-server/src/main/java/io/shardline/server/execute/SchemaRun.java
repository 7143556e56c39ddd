package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.TextRows;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.SchemaTask;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.session.LockAliases;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Failures;
import io.shardline.server.session.Session;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries out a {@link SchemaTask}. */
final class SchemaRun {
    private final StatementExecutor executor;
    private final Session session;
    private final Call call;

    private SchemaRun(StatementExecutor executor, Call call) {
        this.executor = executor;
        this.session = executor.session();
        this.call = call;
    }

    static CompletableFuture<OkPacket> run(StatementExecutor executor, SchemaTask task, Call call) {
        executor.activity().becomeUnrepeatable();
        SchemaRun run = new SchemaRun(executor, call);
        if (task instanceof SchemaTask.CreateAs create) {
            return run.createAs(create);
        }
        return task instanceof SchemaTask.Maintain maintain
                ? run.maintain(maintain)
                : run.survey((SchemaTask.Survey) task);
    }

    private CompletableFuture<OkPacket> createAs(SchemaTask.CreateAs task) {
        boolean temporary = task.temporary();
        // The probe would wait for the locks of the session's own transaction.
        CompletableFuture<Void> ready = temporary
                ? CompletableFuture.completedFuture(null)
                : session.transactions().commit();
        return ready.thenCompose(
                        committed -> executor.onConnection(task.probe().get(0), connection -> probe(task, connection)))
                .thenApply(task.steps())
                .thenCompose(steps -> step(steps.create()).thenCompose(created -> {
                    CompletableFuture<OkPacket> filled = step(steps.insert());
                    return (temporary ? filled : DdlRun.committed(executor, filled)).exceptionallyCompose(failure -> {
                        // Also after a KILL.
                        executor.startStatement();
                        return Failures.always(
                                CompletableFuture.failedFuture(failure),
                                undone -> step(steps.drop()).thenRun(() -> {}));
                    });
                }));
    }

    private CompletableFuture<String> probe(SchemaTask.CreateAs task, BackendConnection connection) {
        ShardStatement probe = task.probe().get(task.probe().size() - 1);
        CompletableFuture<?> created = connection.use(probe.shard().schema());
        for (ShardStatement statement : task.probe()) {
            created = created.thenCompose(ready -> {
                CompletableFuture<OkPacket> reply = connection.query(
                        TableLocking.aliased(statement, session).sql(), null);
                connection.flush();
                return reply;
            });
        }
        return created.exceptionally(failure -> {
                    throw LogicalNames.in(Failures.toError(failure), probe);
                })
                .thenCompose(ok -> {
                    CompletableFuture<CollectedRows> shown = connection.select("SHOW CREATE TABLE " + task.probeName());
                    return connection
                            .execute("DROP TEMPORARY TABLE " + task.probeName())
                            .whenComplete((dropped, failure) -> {
                                if (failure != null) {
                                    connection.close();
                                }
                            })
                            .thenCompose(dropped -> shown);
                })
                .thenApply(rows -> LockAliases.removed(String.valueOf(rows.text(0, 1, session.resultEncoding()))));
    }

    /** Each step sees the tables that the one before has made. */
    private CompletableFuture<OkPacket> step(Tokens statement) {
        return Failures.attempt(() -> {
            session.follow(executor.newExecution(false).services().newest().get());
            return executor.execute(statement, call.out());
        });
    }

    private CompletableFuture<OkPacket> maintain(SchemaTask.Maintain task) {
        Execution execution = executor.newExecution(false);
        List<Piece> pieces = Piece.of(task.statements());
        List<List<List<@Nullable String>>> results = new ArrayList<>();
        for (Piece piece : pieces) {
            TextResult result = new TextResult(new ArrayList<>(), piece.statement(), session.resultEncoding());
            piece.sendRowsTo(result);
            results.add(result.rows());
        }
        CompletableFuture<Void> ready =
                task.commits() ? session.transactions().commit() : CompletableFuture.completedFuture(null);
        Demand demand = task.commits()
                ? Demand.plain(session.settings())
                : new Demand(session.settings(), ReadMode.PRIMARY, false, true, Demand.Concurrency.PER_SERVER);
        return ready.thenCompose(committed -> pieces.isEmpty()
                        ? ready
                        : execution.withConnections(pieces, demand, () -> execution.runPieces(Leg.Pace.STEPWISE)))
                .thenApply(done -> send(task.summary().apply(results)));
    }

    private record TextResult(List<List<@Nullable String>> rows, ShardStatement statement, Charset encoding)
            implements Piece.Receiver {
        @Override
        public void columns(List<ColumnDefinition> columns) {}

        @Override
        public void row(ByteBuf row) {
            List<@Nullable String> values = new ArrayList<>();
            for (byte[] value : TextRows.read(row)) {
                values.add(value == null ? null : LogicalNames.in(new String(value, encoding), statement));
            }
            rows.add(values);
        }
    }

    private CompletableFuture<OkPacket> survey(SchemaTask.Survey task) {
        Execution execution = executor.newExecution(false);
        return execution
                .onLoop(execution.services().control().changes().survey())
                .thenApply(topology -> send(task.report().apply(topology)));
    }

    private OkPacket send(SchemaTask.Table table) {
        List<ColumnDefinition> columns = new ArrayList<>();
        for (String name : table.names()) {
            boolean number = columns.size() >= table.names().size() - table.numbers();
            columns.add(number ? OwnRows.number(name, ColumnType.LONGLONG, session) : OwnRows.text(name, session));
        }
        OwnRows.send(columns, table.rows(), session, call.out());
        return OkPacket.EMPTY;
    }
}
