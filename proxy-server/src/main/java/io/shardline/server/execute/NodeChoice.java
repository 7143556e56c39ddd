package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.Pool;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.metrics.Role;
import io.shardline.server.session.Generation;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Picks the node of a server for a statement: a replica that may answer, or whichever node is now the primary. */
final class NodeChoice {
    record Node(ServerPools server, Pool pool) {
        boolean isReplica() {
            return pool.endpoint().role() == Role.REPLICA;
        }
    }

    private NodeChoice() {}

    /** Completes on the session's loop, and usually at once. */
    static CompletableFuture<Node> choose(
            Execution execution,
            ServerPools server,
            List<ShardStatement> statements,
            ReadMode reads,
            boolean mayWrite) {
        if (reads == ReadMode.PRIMARY || server.replicas().isEmpty()) {
            return primary(execution, server, mayWrite);
        }
        CompletableFuture<Void> check =
                execution.services().balancer().positionCheck(server.rule(), reads, execution.arrivedNanos());
        return check == null
                ? balanced(execution, server, statements, reads)
                : execution.onLoop(check).thenCompose(checked -> balanced(execution, server, statements, reads));
    }

    private static CompletableFuture<Node> balanced(
            Execution execution, ServerPools server, List<ShardStatement> statements, ReadMode reads) {
        Pool replica = server.replicas()
                .get(execution
                        .services()
                        .balancer()
                        .choose(server.rule(), statements, reads, execution.arrivedNanos()));
        return replica == null
                ? primary(execution, server, false)
                : CompletableFuture.completedFuture(new Node(server, replica));
    }

    private static CompletableFuture<Node> primary(Execution execution, ServerPools server, boolean mayWrite) {
        CompletableFuture<Void> hold =
                execution.services().control().awaitPrimary(server.rule().name(), mayWrite);
        return hold == null
                ? CompletableFuture.completedFuture(newestPrimary(execution, server))
                : execution.onLoop(hold).thenApply(held -> newestPrimary(execution, server));
    }

    /**
     * After the primary could not be reached, so that nothing was sent: the node that has taken over, if one has or does
     * so soon. Fails with {@code error} otherwise.
     */
    static CompletableFuture<Node> successor(Execution execution, Node lost, boolean mayWrite, SqlException error) {
        return execution
                .onLoop(execution
                        .services()
                        .control()
                        .suspect(lost.server().rule().name()))
                .thenCompose(checked -> primary(execution, lost.server(), mayWrite))
                .thenApply(node -> {
                    if (node.pool().endpoint().equals(lost.pool().endpoint())) {
                        throw error;
                    }
                    return node;
                });
    }

    /** A promotion may have come after the statement was routed. */
    private static Node newestPrimary(Execution execution, ServerPools routed) {
        Generation newest = execution.services().newest().get();
        ServerPools server = newest.isSameAs(execution.generation())
                ? routed
                : newest.servers().getOrDefault(routed.rule().name(), routed);
        return new Node(server, server.primary());
    }
}
