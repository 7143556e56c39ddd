package io.shardline.server.execute;

import com.google.common.collect.Maps;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.control.Control;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Shard;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Assignments;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import io.shardline.server.transaction.Transaction;
import io.shardline.server.transaction.Transactions;
import io.shardline.server.transaction.WrittenRows;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries out a CALL, on the default shard. Whatever the procedure leaves on its connection becomes the session's. */
final class CallRun {
    private static final String OUT_PARAMETER = "_shardline_out_";
    /** Marks the result that holds a prepared CALL's OUT parameters. */
    private static final int PS_OUT_PARAMS = 1 << 12;

    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final StatementExecutor executor;
    private final Session session;
    private final Transactions transactions;
    private final Tokens tokens;
    private final List<Span> arguments;
    private final ResultStream out;
    private final Shard home;
    private final Routine procedure;
    private final RoutineBody body;
    private boolean transactionEnded;
    private @Nullable SqlException ownFailure;

    private CallRun(StatementExecutor executor, Control.CallProcedure call, Tokens tokens, ResultStream out) {
        this.executor = executor;
        this.session = executor.session();
        this.transactions = session.transactions();
        this.tokens = tokens;
        this.arguments = call.arguments();
        this.out = out;
        TableName name = call.procedure();
        LogicalDatabase database = Names.database(session.generation().topology(), session.context(), name.database());
        Names.requireWriter(session.context(), "EXECUTE", name.name());
        Routine found = database.routine(Routine.Kind.PROCEDURE, name.name());
        if (found == null) {
            throw ErrorCode.NO_SUCH_ROUTINE.exception("PROCEDURE", database.name() + "." + name.name());
        }
        this.home = database.defaultShard();
        this.procedure = found;
        this.body = RoutineBody.of(found, database, tokens.dialect().version());
    }

    /** A procedure that is not known may just have been made on the server. */
    static CompletableFuture<OkPacket> run(
            StatementExecutor executor, Control.CallProcedure call, Tokens tokens, ResultStream out) {
        Session session = executor.session();
        LogicalDatabase database = Names.database(
                session.generation().topology(),
                session.context(),
                call.procedure().database());
        CompletableFuture<Void> known =
                database.routine(Routine.Kind.PROCEDURE, call.procedure().name()) == null ? executor.refresh() : DONE;
        return known.thenCompose(done -> new CallRun(executor, call, tokens, out).run());
    }

    private CompletableFuture<OkPacket> run() {
        if (body.objection() != null) {
            throw refusal(body.objection());
        }
        List<Span> evaluated = IntStream.range(0, arguments.size())
                .filter(i -> isReturned(i) || needsRouting(arguments.get(i)))
                .mapToObj(arguments::get)
                .toList();
        Map<String, VariableValue> returned = new HashMap<>();
        return Expressions.evaluate(executor, tokens, evaluated)
                .thenCompose(values -> {
                    ShardStatement statement = statement(values.values().iterator(), returned);
                    session.assign(returned);
                    return call(statement);
                })
                .whenComplete(
                        (ok, failure) -> session.assign(Maps.transformValues(returned, value -> VariableValue.UNSET)));
    }

    private SqlException refusal(String reason) {
        return ErrorCode.UNSUPPORTED.exception("the procedure '" + procedure.name() + "', since " + reason);
    }

    /** In the binary protocol, an OUT parameter that is no variable comes back as a result. */
    private boolean isReturned(int argument) {
        return out.takesOutParameters()
                && argument < procedure.parameters().size()
                && procedure.parameters().get(argument).mode() != Routine.Mode.IN
                && tokens.kind(arguments.get(argument).from()) != TokenKind.USER_VARIABLE;
    }

    private boolean needsRouting(Span argument) {
        return IntStream.range(argument.from(), argument.to())
                .anyMatch(i -> tokens.is(i, "SELECT")
                        || tokens.is(i, "TABLE")
                        || Functions.isStoredFunction(tokens, i)
                        || Traits.assigns(tokens, i));
    }

    private ShardStatement statement(Iterator<VariableValue> values, Map<String, VariableValue> returned) {
        Splice sql =
                new Splice(tokens, session).text("CALL ").name(procedure.name()).text("(");
        for (int i = 0; i < arguments.size(); i++) {
            Span argument = arguments.get(i);
            sql.text(i == 0 ? "" : ",");
            if (isReturned(i)) {
                returned.put(Settings.userVariable(OUT_PARAMETER + i), values.next());
                sql.text("@" + OUT_PARAMETER + i);
            } else if (needsRouting(argument)) {
                sql.text(values.next().sql());
            } else {
                IntStream.range(argument.from(), argument.to()).forEach(at -> Functions.refuseUnsafe(tokens, at));
                sql.copy(argument.from(), argument.to());
            }
        }
        return new ShardStatement(
                home, sql.text(")").toBytes(), List.copyOf(body.tables()), ShardStatement.NO_KEY, true);
    }

    private CompletableFuture<OkPacket> call(ShardStatement statement) {
        Piece piece = Piece.of(List.of(statement)).get(0);
        Execution execution = executor.newExecution(true);
        Demand demand = new Demand(
                session.settings(),
                ReadMode.PRIMARY,
                true,
                true,
                Demand.Concurrency.NONE,
                body.temporaryTables().isEmpty() ? null : Pins.Use.TEMPORARY_TABLES);
        CompletableFuture<Void> called = WriteRun.writing(
                execution,
                List.of(piece),
                demand,
                true,
                () -> Failures.always(Failures.attempt(() -> onConnection(execution, piece)), failure -> {
                    ownFailure = failure;
                    return takeOver(execution, piece);
                }));
        return Failures.always(called, failure -> TemporaryTables.letGo(session, home.server()))
                .thenCompose(done -> transactionEnded ? transactions.commit() : DONE)
                .thenApply(done -> {
                    PieceWarnings.keep(List.of(piece), execution.session());
                    session.history().affected(piece.result().affectedRows());
                    return piece.result();
                })
                .exceptionallyCompose(failure -> {
                    // Once sent, it may have committed a part of its work, and is never repeated.
                    SqlException error = ownFailure != null ? ownFailure : Failures.toError(failure);
                    if (!error.equals(Execution.STALE_ROUTE)) {
                        throw error;
                    }
                    session.follow(execution.services().newest().get());
                    return call(statement);
                });
    }

    private CompletableFuture<Void> onConnection(Execution execution, Piece piece) {
        Set<String> variables = new HashSet<>(body.variables());
        variables.add(Traits.LAST_INSERT_ID);
        IntStream.range(0, tokens.count())
                .filter(i -> tokens.kind(i) == TokenKind.USER_VARIABLE)
                .forEach(i -> variables.add(tokens.name(i)));
        IntStream.range(0, arguments.size()).filter(this::isReturned).forEach(i -> variables.add(OUT_PARAMETER + i));
        return allowCommits(piece.connection())
                .thenCompose(ready -> Assignments.around(
                        session,
                        piece.connection(),
                        List.copyOf(variables),
                        () -> new Relay(execution, piece, out).run(Leg.Pace.STEPWISE)))
                .thenCompose(done -> sendOutParameters(piece.connection()));
    }

    /** A procedure's COMMIT reaches its own server only. */
    private CompletableFuture<?> allowCommits(BackendConnection connection) {
        Transaction transaction = transactions.current();
        if (body.commits() && session.lockedTables() != null) {
            throw refusal("it begins or ends transactions, which would undo LOCK TABLES on one server only");
        }
        if (!body.commits() || transaction == null) {
            return DONE;
        }
        if (transaction.links().size() > 1) {
            throw refusal("it begins or ends transactions, and this one has reached other servers");
        }
        CompletableFuture<?> ready = transactions.isAutocommit() ? DONE : transaction.queueAutocommitOff();
        connection.flush();
        return ready;
    }

    private CompletableFuture<Void> sendOutParameters(BackendConnection connection) {
        String items = IntStream.range(0, arguments.size())
                .filter(this::isReturned)
                .mapToObj(i -> "@" + OUT_PARAMETER + i + " AS "
                        + SqlText.quoteName(procedure.parameters().get(i).name()))
                .collect(Collectors.joining(", "));
        if (items.isEmpty()) {
            return DONE;
        }
        CompletableFuture<OkPacket> sent = connection.query(
                ("SELECT " + items + " LIMIT 1")
                        .getBytes(tokens.dialect().charset().java()),
                out);
        connection.flush();
        return sent.thenAccept(ok -> out.resultEnded(new OkPacket(0, 0, PS_OUT_PARAMS, 0, ok.info())));
    }

    /** Whether or not the procedure has failed. */
    private CompletableFuture<Void> takeOver(Execution execution, Piece piece) {
        List<PhysicalTable> temporary = body.temporaryTables().stream()
                .map(name -> new PhysicalTable(home, name, name))
                .toList();
        return (body.commits() ? followTransaction(execution, piece) : DONE)
                .thenCompose(done ->
                        temporary.isEmpty() ? DONE : TemporaryTables.refresh(session, piece.connection(), temporary));
    }

    private CompletableFuture<Void> followTransaction(Execution execution, Piece piece) {
        BackendConnection connection = piece.connection();
        WrittenRows committed = new WrittenRows();
        committed.add(piece.statement(), true);
        return connection
                .ping()
                .thenAccept(ok -> {
                    boolean open = ok.has(ServerStatus.IN_TRANSACTION);
                    Transaction current = transactions.current();
                    if (open && current == null) {
                        transactions
                                .adopt(session.generation().server(home.server()), connection.retain())
                                .willWrite(piece.statement(), true);
                    }
                    transactionEnded = !open && current != null && transactions.isAutocommit();
                })
                .thenCompose(known -> committed.publish(execution.services().balancer(), execution.loop()));
    }
}
