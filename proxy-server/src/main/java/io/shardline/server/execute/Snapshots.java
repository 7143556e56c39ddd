package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Settings;
import io.shardline.server.metrics.Role;
import io.shardline.server.session.Session;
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
    private final Map<String, BackendConnection> held = new HashMap<>();
    private final Set<BackendConnection> started = new HashSet<>();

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
