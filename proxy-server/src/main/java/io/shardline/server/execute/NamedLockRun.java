package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.session.NamedLocks;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import io.shardline.server.session.VariableValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Carries out a query that calls {@link NamedLocks}. The session keeps its connection for as long as it holds any. */
final class NamedLockRun {
    private static final String HELD = Settings.userVariable(NamedLocks.HELD);
    private static final String HOLDER = Settings.userVariable(NamedLocks.HOLDER);

    private final StatementExecutor executor;
    private final Session session;
    private final Route.Read route;
    private final ShardStatement statement;

    NamedLockRun(StatementExecutor executor, Route.Read route) {
        this.executor = executor;
        this.session = executor.session();
        this.route = route;
        this.statement = NamedLocks.atHome(
                route.statements().get(0), session.generation().topology());
    }

    static boolean isNeededFor(Route.Read route) {
        return route.assignedVariables().contains(Traits.NAMED_LOCKS);
    }

    CompletableFuture<OkPacket> run(Call call) {
        session.assign(Map.of(HELD, VariableValue.of(session.namedLocks())));
        return Failures.always(
                Failures.attempt(this::pin).thenCompose(described -> query(call, described)), failure -> count());
    }

    /** Gives the columns that the statement has before its calls are wrapped. */
    private CompletableFuture<List<ColumnDefinition>> pin() {
        List<Piece> pieces = Piece.of(List.of(statement));
        return executor.newExecution(false)
                .withConnections(pieces, Demand.pinning(session.settings(), Pins.Use.NAMED_LOCKS), () -> {
                    BackendConnection connection = pieces.get(0).connection();
                    CompletableFuture<?> marked = session.namedLocks() > 0
                            ? CompletableFuture.completedFuture(null)
                            : connection.queue(
                                    "DO " + NamedLocks.marks(session.client().connectionId()));
                    return Describing.on(connection, statement, session).thenCombine(marked, (columns, ok) -> columns);
                });
    }

    private CompletableFuture<OkPacket> query(Call call, List<ColumnDefinition> described) {
        List<String> variables = new ArrayList<>(route.assignedVariables());
        variables.remove(Traits.NAMED_LOCKS);
        variables.addAll(List.of(NamedLocks.HELD, NamedLocks.HOLDER));
        Route.Read wrapped = new Route.Read(
                List.of(NamedLocks.wrapped(
                        statement, session.dialect(), session.client().connectionId())),
                null,
                ReadMode.PRIMARY,
                route.locking(),
                route.usesClock(),
                variables,
                route.countsFoundRows(),
                null);
        ResultStream out = call.out() instanceof RowStore
                ? call.out()
                : new Relabelled.Stream(call.out(), columns -> labelled(columns, described));
        return executor.run(wrapped, new Call(call.statement(), call.skipped(), out))
                .thenApply(ok -> new OkPacket(
                        ok.affectedRows(), 0, ok.status(), Expressions.ownWarnings(ok, session), ok.info()));
    }

    private static List<ColumnDefinition> labelled(List<ColumnDefinition> columns, List<ColumnDefinition> described) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).withName(described.get(i).name()))
                .toList();
    }

    private CompletableFuture<Void> count() {
        session.setNamedLocks(
                session.variable(NamedLocks.HELD).literal() instanceof Literal.Whole held ? held.value() : 0);
        session.assign(Map.of(HELD, VariableValue.UNSET, HOLDER, VariableValue.UNSET));
        return session.namedLocks() > 0
                ? CompletableFuture.completedFuture(null)
                : session.pins().release(Pins.Use.NAMED_LOCKS);
    }
}
