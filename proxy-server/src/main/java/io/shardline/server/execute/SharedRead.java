package io.shardline.server.execute;

import io.shardline.protocol.OkPacket;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.LaneRead;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transactions;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Runs a read by unique key on a shared connection, where that cannot be told from one of its own. */
final class SharedRead {
    private SharedRead() {}

    /**
     * @param shared takes the number of rows, if a lane has given them
     * @param onItsOwn runs the read in the ordinary way
     */
    static CompletableFuture<OkPacket> run(
            Execution execution,
            Route.Read route,
            ResultStream out,
            IntConsumer shared,
            Supplier<CompletableFuture<OkPacket>> onItsOwn) {
        if (route.byUniqueKey() == null
                || out.needsExactFloats()
                || execution.snapshots() != null
                || !execution.session().pins().isEmpty()
                || execution.session().history().skips()) {
            return onItsOwn.get();
        }
        Transactions transactions = execution.session().transactions();
        return transactions.around(
                false,
                () -> transactions.current() == null ? share(execution, route, out, shared, onItsOwn) : onItsOwn.get());
    }

    private static CompletableFuture<OkPacket> share(
            Execution execution,
            Route.Read route,
            ResultStream out,
            IntConsumer shared,
            Supplier<CompletableFuture<OkPacket>> onItsOwn) {
        Session session = execution.session();
        ShardStatement statement = route.statements().get(0);
        ServerPools server = execution.generation().server(statement.shard().server());
        CompletableFuture<NodeChoice.Node> chosen =
                NodeChoice.choose(execution, server, route.statements(), route.reads(), false);
        return Failures.then(chosen.exceptionally(failure -> null), node -> {
            if (node == null) {
                return onItsOwn.get();
            }
            execution.settleOn(node);
            LaneRead read =
                    new LaneRead(statement.sql(), Objects.requireNonNull(route.byUniqueKey()), System.nanoTime());
            if (!node.pool().offerToLane(execution.loop(), read, session.settings())) {
                return onItsOwn.get();
            }
            return read.outcome().thenCompose(ok -> {
                if (ok == null) {
                    return onItsOwn.get();
                }
                execution
                        .services()
                        .metrics()
                        .shard(statement.shard(), node.pool().endpoint().role())
                        .record(System.nanoTime() - read.sentNanos(), false);
                out.columns(LogicalNames.in(read.columns(), statement, session.resultEncoding()));
                shared.accept(read.sendRow(out) ? 1 : 0);
                return CompletableFuture.completedFuture(ok);
            });
        });
    }
}
