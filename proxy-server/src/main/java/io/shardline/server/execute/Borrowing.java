package io.shardline.server.execute;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Pool;
import io.shardline.server.backend.Request;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one statement, from the pools or from its transaction.
 *
 * <p>It waits for one connection per server, in the order of the servers' names, and takes more only where they are
 * free. So statements cannot deadlock the pools, and a pool of one is enough.
 */
final class Borrowing {
    private static final int MAX_CONNECTIONS_PER_SERVER = 4;
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Execution execution;
    private final Session session;
    private final Demand demand;
    private final @Nullable Transaction transaction;
    private final Request request;
    private final List<Leg> legs = new ArrayList<>(2);
    /** The connections that go back to a pool after the statement. */
    private final List<BackendConnection> borrowed = new ArrayList<>(2);

    private CompletableFuture<Void> prepared = DONE;
    private boolean choseReplica;

    Borrowing(Execution execution, Demand demand) {
        this.execution = execution;
        this.session = execution.session();
        this.demand = demand;
        this.transaction = session.transactions().current();
        this.request = new Request(demand.settings(), session.counting(), demand.mayWrite() || joins());
    }

    /** Completes when every piece has a connection, with the right settings and in the right transaction. */
    CompletableFuture<Void> acquire(List<Piece> pieces) {
        CompletableFuture<Void> acquired = null;
        for (List<Piece> group : byServer(pieces)) {
            acquired = acquired == null ? acquireServer(group) : acquired.thenCompose(done -> acquireServer(group));
        }
        return (acquired == null ? DONE : acquired).thenCompose(done -> prepared);
    }

    private static Collection<List<Piece>> byServer(List<Piece> pieces) {
        if (pieces.size() == 1) {
            return List.of(pieces);
        }
        Map<String, List<Piece>> groups = new TreeMap<>();
        for (Piece piece : pieces) {
            groups.computeIfAbsent(piece.statement().shard().server(), name -> new ArrayList<>())
                    .add(piece);
        }
        return groups.values();
    }

    private CompletableFuture<Void> acquireServer(List<Piece> pieces) {
        String name = pieces.get(0).statement().shard().server();
        ServerPools server = execution.generation().server(name);
        BackendConnection held = transaction == null ? null : transaction.connection(name);
        if (held != null) {
            adopt(held);
            held.flush();
            deal(pieces, server, List.of(held));
            return DONE;
        }
        NodeChoice.Node settled = execution.settledNode();
        if (settled != null) {
            return borrow(pieces, settled, true);
        }
        List<ShardStatement> statements = new ArrayList<>(pieces.size());
        pieces.forEach(piece -> statements.add(piece.statement()));
        ReadMode reads = transaction == null ? demand.reads() : ReadMode.PRIMARY;
        return NodeChoice.choose(execution, statements, reads, demand.mayWrite())
                .thenCompose(node -> borrow(pieces, node, true));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is flattened.
    private CompletableFuture<Void> borrow(List<Piece> pieces, NodeChoice.Node node, boolean mayFailOver) {
        choseReplica |= node.isReplica();
        return node.pool()
                .acquire(execution.loop(), request)
                .handle((first, failure) -> {
                    if (failure == null) {
                        return spread(pieces, node.server(), node.pool(), first);
                    }
                    SqlException error = Failures.toError(failure);
                    if (!mayFailOver || !error.is(ErrorCode.SERVER_UNAVAILABLE)) {
                        throw error;
                    }
                    if (node.isReplica()) {
                        execution
                                .services()
                                .balancer()
                                .failed(
                                        node.server().rule(),
                                        node.pool().endpoint().address());
                        throw error;
                    }
                    return NodeChoice.successor(execution, node, demand.mayWrite(), error)
                            .thenCompose(next -> borrow(pieces, next, false));
                })
                .thenCompose(Function.identity());
    }

    private CompletableFuture<Void> spread(List<Piece> pieces, ServerPools server, Pool pool, BackendConnection first) {
        List<BackendConnection> connections = new ArrayList<>(1);
        connections.add(take(first, server));
        int wanted = demand.concurrency() == Demand.Concurrency.FULL && !joins()
                ? Math.min(pieces.size(), MAX_CONNECTIONS_PER_SERVER)
                : 1;
        CompletableFuture<Void> gathered = DONE;
        for (int i = 1; i < wanted; i++) {
            CompletableFuture<BackendConnection> spare = pool.tryAcquire(execution.loop(), request);
            if (spare != null) {
                // A server that takes no more connections is no reason to fail.
                gathered = CompletableFuture.allOf(
                        gathered,
                        spare.thenAccept(extra -> connections.add(take(extra, server)))
                                .exceptionally(failure -> null));
            }
        }
        return gathered.thenRun(() -> deal(pieces, server, connections));
    }

    private BackendConnection take(BackendConnection connection, ServerPools server) {
        adopt(connection);
        if (transaction != null && joins()) {
            await(session.transactions().join(transaction, server, connection));
        } else {
            borrowed.add(connection);
        }
        connection.flush();
        return connection;
    }

    private void adopt(BackendConnection connection) {
        CompletableFuture<?> adopted = connection.adopt(demand.settings());
        if (adopted != null) {
            await(adopted);
        }
    }

    private void await(CompletableFuture<?> step) {
        prepared = CompletableFuture.allOf(prepared, step);
    }

    private void deal(List<Piece> pieces, ServerPools server, List<BackendConnection> connections) {
        int count = connections.size();
        for (int i = 0; i < count; i++) {
            Leg leg = new Leg(execution, server, connections.get(i));
            for (int piece = i; piece < pieces.size(); piece += count) {
                leg.add(pieces.get(piece), piece + count < pieces.size() || isSerial());
            }
            legs.add(leg);
        }
    }

    boolean isSerial() {
        return demand.concurrency() == Demand.Concurrency.NONE;
    }

    boolean joins() {
        return transaction != null && demand.transactional();
    }

    boolean choseReplica() {
        return choseReplica;
    }

    List<Leg> legs() {
        return legs;
    }

    List<BackendConnection> connections() {
        return legs.stream().map(Leg::connection).toList();
    }

    void release() {
        borrowed.forEach(BackendConnection::release);
        borrowed.clear();
    }
}
