package io.shardline.server.execute;

import io.shardline.config.Address;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Evaluation;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.backend.Settings;
import io.shardline.server.gather.Stage;
import io.shardline.server.session.Condition;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Carries out an {@link Evaluation}: a read like any other, but on a reserved connection that first gets its tables. */
final class Evaluator {
    private final StatementExecutor executor;
    private final Session session;
    private final Evaluation evaluation;
    private final Call call;

    private Evaluator(StatementExecutor executor, Evaluation evaluation, Call call) {
        this.executor = executor;
        this.session = executor.session();
        this.evaluation = evaluation;
        this.call = call;
    }

    static CompletableFuture<OkPacket> run(StatementExecutor executor, Evaluation evaluation, Call call) {
        Session session = executor.session();
        boolean ownState = session.inTransaction()
                || session.lockedTables() != null
                || !session.context().temporaryTables().isEmpty();
        if (evaluation.needsSchema() && ownState) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "a stored function over gathered rows would run without the session's transaction, table locks and temporary tables");
        }
        Evaluator evaluator = new Evaluator(executor, evaluation, call);
        Execution first = executor.newExecution(false);
        return evaluator.attempt(first, evaluator.candidates(first.services()), evaluation.reads());
    }

    /** A shard of each server that can do it. Sessions start at different ones, and leave known outages for last. */
    private List<Shard> candidates(Services services) {
        LogicalDatabase database =
                session.generation().topology().database(evaluation.home().database());
        if (evaluation.needsSchema() || database == null) {
            return List.of(evaluation.home());
        }
        Map<String, Shard> byServer = new LinkedHashMap<>();
        database.shards().forEach(shard -> byServer.putIfAbsent(shard.server(), shard));
        List<Shard> shards = new ArrayList<>(byServer.values());
        Collections.rotate(shards, (int) (session.client().connectionId() % shards.size()));
        List<Shard> down = shards.stream()
                .filter(shard -> services.control().awaitPrimary(shard.server(), false) != null)
                .toList();
        shards.removeAll(down);
        shards.addAll(down);
        return shards;
    }

    /**
     * If a node turns out to be gone, its primary takes over, and then the next server. One that is lost after it has got
     * the query may have died of it, so no other is asked.
     */
    private CompletableFuture<OkPacket> attempt(Execution execution, List<Shard> shards, ReadMode reads) {
        Shard shard = shards.get(0);
        NodeChoice.Node node = node(execution, shard, reads);
        return evaluate(execution, shard, node).exceptionallyCompose(failure -> {
            SqlException error = Failures.toError(failure);
            List<Shard> others = node.isReplica() ? shards : shards.subList(1, shards.size());
            boolean lost = error.is(ErrorCode.SERVER_UNAVAILABLE)
                    || (error.is(ErrorCode.CONNECTION_LOST) && execution.failedToSetUp());
            if (!lost || others.isEmpty()) {
                throw LogicalNames.in(error, statement(shard, evaluation.sql(), Evaluation.Table::logicalName));
            }
            return attempt(executor.newExecution(false), others, ReadMode.PRIMARY);
        });
    }

    /** The query reads nothing that a replica could lack, unless a stored function does. */
    private NodeChoice.Node node(Execution execution, Shard shard, ReadMode reads) {
        ServerPools server = execution.generation().server(shard.server());
        Address address = reads == ReadMode.PRIMARY || evaluation.needsSchema()
                ? server.rule().primary()
                : execution
                        .services()
                        .balancer()
                        .choose(server.rule(), List.of(), ReadMode.EVENTUAL, execution.arrivedNanos());
        return new NodeChoice.Node(
                server, Objects.requireNonNull(server.reserved().get(address)));
    }

    private CompletableFuture<OkPacket> evaluate(Execution execution, Shard shard, NodeChoice.Node node) {
        long start = System.nanoTime();
        ReadRun read = new ReadRun(
                execution,
                new Route.Read(
                        List.of(statement(shard, evaluation.sql(), Evaluation.Table::name)),
                        null,
                        evaluation.reads(),
                        false,
                        false,
                        evaluation.assignedVariables(),
                        evaluation.countsFoundRows(),
                        null),
                new Relabelled.Stream(call.out(), this::withLogicalNames));
        List<Piece> pieces = new ArrayList<>();
        if (evaluation.change() != null) {
            pieces.addAll(
                    Piece.of(List.of(statement(shard, evaluation.change().sql(), Evaluation.Table::logicalName))));
        }
        pieces.addAll(read.pieces());
        // Temporary tables cannot be made in a read-only transaction.
        Settings settings =
                session.settings().with(Map.of(execution.generation().flavor().readOnlyVariable(), Settings.DEFAULT));
        execution.settleOn(node);
        session.history().willSkip(call.skipped());
        Demand demand = new Demand(
                Stage.forLoading(settings, execution.generation().profile()),
                ReadMode.PRIMARY,
                false,
                false,
                // A lone query is a plain read, which need not wait for its settings.
                pieces.size() == 1 ? Demand.Concurrency.SNAPSHOTS : Demand.Concurrency.PER_SERVER);
        return execution
                .withConnections(pieces, demand, () -> staged(execution, read, settings))
                .whenComplete((done, failure) -> execution.services().metrics().evaluated(System.nanoTime() - start))
                .exceptionally(failure -> {
                    SqlException error = Failures.toError(failure);
                    throw new SqlException(error.code(), error.sqlState(), renumbered(error.getMessage()));
                })
                .thenApply(done -> summary(execution, read, pieces));
    }

    /**
     * As a shard's tables, the temporary ones have their names replaced as any others do. The query's keep theirs for
     * {@link #withLogicalNames}, since the columns of one may come from several logical tables.
     */
    private ShardStatement statement(Shard shard, byte[] sql, Function<Evaluation.Table, String> shownAs) {
        Shard stage = new Shard(shard.database(), shard.name(), shard.server(), Evaluation.SCHEMA);
        List<PhysicalTable> tables = evaluation.tables().stream()
                .map(table -> new PhysicalTable(stage, table.name(), shownAs.apply(table)))
                .toList();
        return new ShardStatement(shard, sql, tables, ShardStatement.NO_KEY, evaluation.needsSchema());
    }

    private List<ColumnDefinition> withLogicalNames(List<ColumnDefinition> columns) {

        return columns.stream()
                .map(column -> evaluation.withLogicalNames(column, session.resultEncoding()))
                .toList();
    }

    private CompletableFuture<Void> staged(Execution execution, ReadRun read, Settings settings) {
        Stage stage = new Stage(
                evaluation,
                execution.generation().profile(),
                read.pieces().get(0).connection(),
                new Stage.Owner() {
                    @Override
                    public boolean hasFailed() {
                        return execution.hasFailed();
                    }

                    @Override
                    public void fail(SqlException error) {
                        execution.fail(error);
                    }
                });

        return Failures.attempt(() -> stage.fill(settings, execution.services().files(), execution.loop()))
                .thenCompose(filled -> read.read())
                .whenComplete((done, failure) -> stage.clear());
    }

    private OkPacket summary(Execution execution, ReadRun read, List<Piece> pieces) {
        OkPacket ok = read.summary();
        if (evaluation.change() == null) {
            return ok;
        }
        Piece change = pieces.get(0);
        change.warned(change.conditions().stream()
                .map(condition -> new Condition(condition.level(), condition.code(), renumbered(condition.message())))
                .toList());
        return new OkPacket(
                ok.affectedRows(), 0, ok.status(), PieceWarnings.keep(pieces, execution.session()), ok.info());
    }

    private String renumbered(String message) {
        Evaluation.Change change = evaluation.change();
        return change == null
                ? message
                : WriteTotals.AT_ROW
                        .matcher(message)
                        .replaceFirst(row -> Long.toString(Long.parseLong(row.group()) + change.rowsBefore()));
    }
}
