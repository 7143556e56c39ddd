package io.shardline.server.execute;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.Router;
import io.shardline.routing.control.Characteristics;
import io.shardline.routing.control.Control;
import io.shardline.routing.control.ControlParser;
import io.shardline.routing.control.Isolation;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.session.LockedTables;
import io.shardline.server.admin.Console;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.move.Passage;
import io.shardline.server.move.Shift;
import io.shardline.server.session.Client;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import io.shardline.server.stats.Trace;
import io.shardline.server.transaction.Transactions;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one session's statements, one at a time. Its methods may throw {@link SqlException}, or fail their future with it. */
public final class StatementExecutor {
    private final Services services;
    private final Session session;
    private final Activity activity;
    private final UnionCount unionCount;
    private final Passage passage;
    private final Reruns reruns;
    private final Reads reads;
    private final PeriodWaits periods;
    private final MaskedRun masks;

    /** Those of the running statement, if it has several. */
    private @Nullable StepsRun steps;

    /** @param disconnect closes the client's connection */
    public StatementExecutor(Services services, Client client, Runnable disconnect) {
        Generation generation = services.newest().get();
        Characteristics defaults =
                new Characteristics(Isolation.ofVariable(generation.profile().isolation()), false);
        this.services = services;

        this.session = new Session(
                client,
                generation,
                new Transactions(defaults, services.decisions(), services.balancer(), client.loop()),
                services.statistics()
                        .trace(
                                client.loop(),
                                new Trace.Origin(
                                        client.connectionId(), client.login().user(), client.host())));
        if (!client.login().database().isEmpty()) {
            session.use(client.login().database());
        }
        this.activity = new Activity(session, disconnect);
        this.unionCount = new UnionCount(session, this::dispatch);
        this.passage = services.gatekeeper().open(session);
        this.periods = new PeriodWaits(services, this);
        this.reruns = new Reruns(services, session, activity, passage, periods);
        this.reads = new Reads(services, session, activity, reruns);
        this.masks = new MaskedRun(session, services, this::refreshFor);
        services.sessions().add(activity);
    }

    public Session session() {
        return session;
    }

    /** Call before reading a statement's text. */
    public void startStatement() {
        activity.startStatement();
        periods.startStatement();
        session.follow(services.newest().get());
    }

    public CompletableFuture<OkPacket> execute(Tokens statement, ResultStream out) {
        session.trace().begin(statement, session.context().database(), activity.arrivedNanos());
        return unionCount.execute(statement, out);
    }

    /** Call when a command ends, and between its statements. */
    public void endStatement(@Nullable Throwable failure) {
        session.restartClock();
        session.trace().end(Math.max(0, session.history().rowCount()), failure);
    }

    private CompletableFuture<OkPacket> dispatch(Tokens statement, ResultStream out) {
        Control control = ControlParser.parse(statement);
        boolean underLocks = session.lockedTables() != null && !(control instanceof Control.LockTables);
        CompletableFuture<OkPacket> run = passage.isClear(activity.arrivedNanos())
                ? dispatch(statement, control, out)
                : passage.admit(statement, control, () -> dispatch(statement, control, out));
        return underLocks ? run.whenComplete((ok, failure) -> TableLocking.noteUse(session, statement)) : run;
    }

    private CompletableFuture<OkPacket> dispatch(Tokens statement, @Nullable Control control, ResultStream out) {
        activity.requireNotInterrupted();
        masks.admit(statement);
        OkPacket passedOver = session.restoresDump() ? RestoreRun.passOver(statement, session) : null;
        if (passedOver != null) {
            return CompletableFuture.completedFuture(passedOver);
        }
        if (control != null) {
            return ControlRun.run(control, statement, this, out);
        }
        return statement.is(0, "SHOW")
                ? ConsoleRun.show(statement, services.console(), session, out, () -> runOnTables(statement, out))
                : runOnTables(statement, out);
    }

    private CompletableFuture<OkPacket> runOnTables(Tokens statement, ResultStream out) {
        return session.pins().isEmpty() && session.lockedTables() == null
                ? route(statement, out)
                : ControlRun.runPinned(statement, this, out);
    }

    /** Runs a statement that is the router's to plan. */
    CompletableFuture<OkPacket> route(Tokens statement, ResultStream out) {
        Call call = new Call(statement, out);
        reads.startStatement();
        Settings before = session.settings();
        CompletableFuture<OkPacket> routed = reruns.despiteDeadlocks(() -> reruns.underStableRules(statement, () -> {
            // An attempt that was undone may have assigned variables.
            if (!session.settings().equals(before)) {
                session.setSettings(before);
            }
            return masks.applies()
                    ? masks.run(statement, masked -> routeOrShift(call.answeredBy(masked)))
                    : routeOrShift(call);
        }));
        return activity.within(
                session.context().user().queryTimeout(),
                session.transactions().isActive() ? DdlRun.committingOnFailure(statement, routed, session) : routed);
    }

    private CompletableFuture<OkPacket> routeOrShift(Call call) {
        Shift shift = passage.shift(call.statement());
        return shift == null || !periods.doubted(call.statement()).isEmpty()
                ? route(call)
                : ShiftedRead.run(this, shift, call);
    }

    /** Like {@link #execute}, but names are resolved in the database that was current at the PREPARE. */
    public CompletableFuture<OkPacket> executePrepared(Tokens statement, @Nullable String database, ResultStream out) {
        session.trace().executes(statement, database);
        String sessionDatabase = session.context().database();
        if (Objects.equals(database, sessionDatabase) || statement.is(0, "USE")) {
            return execute(statement, out);
        }
        session.resolveNamesIn(database);
        return Failures.attempt(() -> execute(statement, out))
                .whenComplete((ok, failure) -> session.resolveNamesIn(sessionDatabase));
    }

    /** The columns that a statement with parameters will give, as far as they can be known before it runs. */
    public CompletableFuture<List<ColumnDefinition>> describe(Tokens statement) {
        Control control = ControlParser.parse(statement);
        if (control != null) {
            return control instanceof Control.SetStatement set
                    ? describe(set.statement())
                    : CompletableFuture.completedFuture(List.of());
        }
        Console.Query query = statement.is(0, "SHOW")
                ? services.console().query(statement, session.context().user())
                : null;
        if (query != null) {
            return CompletableFuture.completedFuture(ConsoleRun.columns(query, session));
        }
        LockedTables locked = session.lockedTables();
        if (locked != null) {
            locked.check(statement, session.context());
        }
        // A server that prepares a statement opens its tables.
        return passage.isClear(activity.arrivedNanos())
                ? describeOnShard(statement)
                : passage.admit(statement, null, () -> describeOnShard(statement));
    }

    private CompletableFuture<List<ColumnDefinition>> describeOnShard(Tokens statement) {
        return reruns.underStableRules(
                statement,
                () -> masks.run(
                        statement,
                        masked -> plan(masked).thenCompose(plan -> {
                            ShardStatement sample = plan.describe(masked, session);
                            return sample == null
                                    ? CompletableFuture.completedFuture(List.of())
                                    : onConnection(sample, connection -> Describing.on(connection, sample, session));
                        })));
    }

    /** Plans and runs the client's statement, or a step of it. */
    CompletableFuture<OkPacket> route(Call call) {
        List<LogicalTable> doubted = periods.doubted(call.statement());
        return doubted.isEmpty()
                ? planAndRun(call)
                : periods.confirm(doubted)
                        .thenCompose(known -> passage.resume(call.statement()))
                        .thenCompose(ready -> planAndRun(call));
    }

    private CompletableFuture<OkPacket> planAndRun(Call call) {
        return Failures.then(plan(call.statement()), plan -> {
            session.trace().planned(plan, call.statement(), session.context());
            Route route;
            try {
                route = plan.bind(call.statement(), session);
            } catch (MissingPeriods missing) {
                // Taking table locks anew would commit the earlier steps.
                if (steps == null || (session.lockedTables() != null && activity.isRepeatable())) {
                    throw missing;
                }
                // Nothing of this step has run, and a load could not start over.
                return periods.provideForStep(missing).thenCompose(provided -> planAndRun(call));
            }
            if (steps != null) {
                return run(route, call);
            }
            services.metrics().routed(System.nanoTime() - activity.arrivedNanos());
            return ReturnedRows.areExpected(route, call.statement())
                    ? ReturnedRows.around(session, services, call, holding -> run(route, holding))
                    : run(route, call);
        });
    }

    CompletableFuture<Plan> plan(Tokens statement) {
        Plan cached = session.generation().router().cached(statement, session);
        if (cached != null) {
            return CompletableFuture.completedFuture(cached);
        }
        // A function that has just been made on a server must have its body checked before it runs.
        return steps == null
                        && RoutineBody.callsUnknown(
                                statement,
                                session.context(),
                                session.generation().topology())
                ? refreshFor(statement).thenCompose(ready -> planAnew(statement))
                : planAnew(statement);
    }

    private CompletableFuture<Plan> planAnew(Tokens statement) {
        Router router = session.generation().router();
        boolean limited = session.context().user().limits().concurrency() > 0;
        return CompletableFuture.supplyAsync(
                        () -> router.plan(statement, session),
                        limited ? services.limitedPlanners() : services.planners())
                .whenCompleteAsync((plan, failure) -> {}, session.client().loop());
    }

    private CompletableFuture<?> refreshFor(Tokens statement) {
        return refresh().thenCompose(refreshed -> passage.resume(statement));
    }

    /** Has the session follow what has been made directly on the servers. */
    CompletableFuture<Void> refresh() {
        return services.control()
                .refresh()
                .handleAsync(
                        (done, notRefreshed) -> services.newest().get(),
                        session.client().loop())
                .thenAccept(session::follow);
    }

    CompletableFuture<OkPacket> run(Route route, Call call) {
        session.trace().took(route);
        if (route instanceof Route.Read read) {
            if (NamedLockRun.isNeededFor(read)) {
                return new NamedLockRun(this, read).run(call);
            }
            boolean pure = !read.statements().get(0).needsSchema()
                    && read.assignedVariables().isEmpty();
            return deliver(call, pure, () -> reads.run(read, call));
        } else if (route instanceof Route.Evaluate evaluate) {
            Evaluation evaluation = evaluate.evaluation();
            boolean pure =
                    !evaluation.needsSchema() && evaluation.assignedVariables().isEmpty();
            return deliver(call, pure, () -> Evaluator.run(this, evaluation, call));
        } else if (route instanceof Route.Write write) {
            return new WriteRun(newExecution(true), write, call).run();
        } else if (route instanceof Route.Ddl ddl) {
            return DdlRun.run(this, ddl, call);
        } else if (route instanceof Route.Schema schema) {
            return SchemaRun.run(this, schema.task(), call);
        } else if (route instanceof Route.Rows rows) {
            List<ColumnDefinition> columns = rows.names().stream()
                    .map(name -> OwnRows.text(name, session))
                    .toList();
            OwnRows.send(columns, rows.rows(), session, call.out());
            return CompletableFuture.completedFuture(OkPacket.EMPTY);
        } else if (steps != null) {
            return steps.run(route, call);
        }
        steps = new StepsRun(this, services);
        return steps.runWhole(route, call).whenComplete((ok, failure) -> steps = null);
    }

    /** @param pure whether the query may be run twice */
    private CompletableFuture<OkPacket> deliver(Call call, boolean pure, Supplier<CompletableFuture<OkPacket>> query) {
        if (call.out() instanceof RowStore store) {
            return store.fill(pure, query);
        }
        reruns.startsReply(pure);
        return query.get();
    }

    void startsWriteInSteps() {
        reruns.startsWriteInSteps();
    }

    /** Returns the first. */
    CompletableFuture<Long> takeIds(Route.NeedsIds insert) {
        return newExecution(false).onLoop(services.ids().take(insert.table(), insert.count()));
    }

    /** Lends a connection to the statement's server, with the session's settings, for work that concerns no rows. */
    <T> CompletableFuture<T> onConnection(
            ShardStatement statement, Function<BackendConnection, CompletableFuture<T>> work) {
        List<Piece> pieces = Piece.of(List.of(statement));
        return newExecution(false)
                .withConnections(
                        pieces,
                        Demand.plain(session.settings()),
                        () -> work.apply(pieces.get(0).connection()));
    }

    Execution newExecution(boolean writes) {
        return activity.newExecution(services, writes);
    }

    public void kill(long connectionId, boolean queryOnly) {
        services.sessions().kill(session.context().user(), connectionId, queryOnly);
    }

    Reads reads() {
        return reads;
    }

    PeriodWaits periods() {
        return periods;
    }

    public Activity activity() {
        return activity;
    }

    /** Ends the session, once no statement runs. */
    public CompletableFuture<Void> close() {
        services.sessions().remove(activity);
        passage.close();
        return session.close();
    }
}
