package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.metrics.Role;
import io.shardline.server.session.Session;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One read-only transaction on each server that a statement's steps may read, outside any transaction of the client's.
 * The connections are taken at once and in the usual order, so that such statements cannot deadlock the pools.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for the end of a read-only transaction.
final class Snapshots {
    /** XA has no WITH CONSISTENT SNAPSHOT, but the first read of any InnoDB table does the same. */
    private static final byte[] TAKE_SNAPSHOT =
            "SELECT 1 FROM _shardline.decisions LIMIT 1".getBytes(StandardCharsets.US_ASCII);

    private final Map<String, BackendConnection> held = new HashMap<>();
    private final Set<BackendConnection> started = new HashSet<>();

    /** For a transaction of the client's: makes every server that the user can reach join it now. */
    static CompletableFuture<Void> takeForTransaction(StatementExecutor executor) {
        Session session = executor.session();
        Map<String, ShardStatement> byServer = new HashMap<>();
        for (LogicalDatabase database : session.generation().topology().databases()) {
            if (session.context().user().mayUse(database.name())) {
                database.shards()
                        .forEach(shard -> byServer.putIfAbsent(
                                shard.server(),
                                new ShardStatement(shard, TAKE_SNAPSHOT, List.of(), ShardStatement.NO_KEY, false)));
            }
        }
        Execution execution = executor.newExecution(false);
        Demand demand = new Demand(session.settings(), ReadMode.PRIMARY, false, true, Demand.Concurrency.PER_SERVER);
        return Failures.always(
                execution.withConnections(
                        Piece.of(List.copyOf(byServer.values())), demand, () -> execution.runPieces(Leg.Pace.STEPWISE)),
                failure -> failure == null
                        ? CompletableFuture.completedFuture(null)
                        : session.transactions().rollback());
    }

    /** A server that cannot be reached is left out, since the steps may not need it. */
    CompletableFuture<Void> take(StatementExecutor executor, List<LogicalTable> tables, ReadMode reads) {
        Map<String, List<PhysicalTable>> byServer = tables.stream()
                .flatMap(table -> table.physicalTables().stream())
                .collect(Collectors.groupingBy(table -> table.shard().server(), TreeMap::new, Collectors.toList()));
        Session session = executor.session();
        Settings settings = session.settings().with(StepResults.forStoring(session));
        Demand demand = new Demand(settings, reads, false, false, Demand.Concurrency.PER_SERVER);
        CompletableFuture<Void> taken = CompletableFuture.completedFuture(null);
        for (List<PhysicalTable> onServer : byServer.values()) {
            Shard shard = onServer.get(0).shard();
            ShardStatement all = new ShardStatement(shard, new byte[0], onServer, ShardStatement.NO_KEY, false);
            taken = taken.thenCompose(done -> executor.newExecution(false).keepConnection(all, demand))
                    .thenAccept(connection -> held.put(shard.server(), connection))
                    .exceptionally(failure -> {
                        SqlException error = Failures.toError(failure);
                        if (!error.is(ErrorCode.SERVER_UNAVAILABLE)) {
                            throw error;
                        }
                        return null;
                    });
        }
        return taken;
    }

    /** Null if none is held that may answer. */
    @Nullable
    BackendConnection connection(String server, ReadMode reads) {
        BackendConnection connection = held.get(server);
        return connection == null
                        || (reads == ReadMode.PRIMARY && connection.endpoint().role() == Role.REPLICA)
                ? null
                : connection;
    }

    /** True the first time only: whether the caller is to start the connection's transaction. */
    boolean starts(BackendConnection connection) {
        return held.containsValue(connection) && started.add(connection);
    }

    /** May be called again. */
    void release() {
        for (BackendConnection connection : held.values()) {
            if (started.contains(connection)) {
                connection.execute("COMMIT").whenComplete((ok, failure) -> {
                    if (failure != null) {
                        connection.close();
                    }
                    connection.release();
                });
            } else {
                connection.release();
            }
        }
        held.clear();
    }
}
