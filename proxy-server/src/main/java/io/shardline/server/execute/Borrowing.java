package io.shardline.server.execute;

import io.shardline.config.Maintainer;
import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.Request;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.metrics.Role;
import io.shardline.server.session.Pins;
import io.shardline.server.session.Session;
import io.shardline.server.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The connections of one statement, from the pools, its transaction or its session's pins.
 *
 * <p>It takes one connection per server, in the order of the servers' names. So statements cannot deadlock the pools,
 * and a pool of one is enough.
 */
final class Borrowing {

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
    /** Steps that the pieces follow without waiting. One that fails closes its connection, and so fails them too. */
    private CompletableFuture<Void> ahead = DONE;

    private boolean harmless;
    private boolean choseReplica;
    private Consumer<SqlException> giveUp = error -> {};

    Borrowing(Execution execution, Demand demand) {
        this.execution = execution;
        this.session = execution.session();
        this.demand = demand;
        this.transaction = session.transactions().current();
        this.request = new Request(
                demand.settings(), session.counting(), demand.mayWrite() || joins() || demand.pin() != null);
    }

    /** Completes when every piece has a connection, with the right settings and in the right transaction. */
    CompletableFuture<Void> acquire(List<Piece> pieces) {
        harmless = demand.concurrency() == Demand.Concurrency.SNAPSHOTS
                && !pieces.get(0).statement().needsSchema();
        if (!session.pins().isEmpty()) {
            beginAtTemporaryTables();
        }
        CompletableFuture<Void> acquired = null;
        for (List<Piece> group : byServer(pieces)) {
            String name = group.get(0).statement().shard().server();
            acquired = acquired == null
                    ? acquireServer(group, name)
                    : acquired.thenCompose(done -> acquireServer(group, name));
        }
        if (acquired != null
                && demand.pin() == null
                && pieces.get(0).statement().tables().isEmpty()) {
            acquired = orAnyOtherServer(pieces, acquired);
        }
        return (acquired == null ? DONE : acquired).thenCompose(done -> prepared);
    }

    /** MySQL allows no temporary table in an XA branch, and only a transaction's first server has none. */
    private void beginAtTemporaryTables() {
        if (transaction != null && joins() && !transaction.hasBranches()) {
            session.pins().usedFor(Pins.Use.TEMPORARY_TABLES).stream()
                    .findFirst()
                    .ifPresent(pin -> take(pin.connection().retain(), pin.server()));
        }
    }

    /** Drivers send SET and SELECT @@x as they connect, which must not fail because one server is down. */
    private CompletableFuture<Void> orAnyOtherServer(List<Piece> pieces, CompletableFuture<Void> atHome) {
        ShardStatement statement = pieces.get(0).statement();
        CompletableFuture<Void> acquired = atHome;
        for (ServerPools other : execution.generation().servers().values()) {
            acquired = acquired.exceptionallyCompose(failure -> {
                SqlException error = Failures.toError(failure);
                String name = other.rule().name();
                if (!error.is(ErrorCode.SERVER_UNAVAILABLE)
                        || name.equals(statement.shard().server())
                        || !runsAnywhere(statement)) {
                    throw error;
                }
                return acquireServer(pieces, name);
            });
        }
        return acquired;
    }

    private boolean runsAnywhere(ShardStatement statement) {
        Tokens tokens = Lexer.lex(statement.sql(), 0, session.dialect());
        return !statement.needsSchema()
                && (tokens.is(0, "SET") || tokens.is(0, "SELECT"))
                && IntStream.range(0, tokens.count()).noneMatch(i -> tokens.is(i, "FROM"));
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

    private CompletableFuture<Void> acquireServer(List<Piece> pieces, String name) {
        ServerPools server = execution.generation().server(name);
        Snapshots snapshots = execution.snapshots();
        NodeChoice.Node settled = execution.settledNode(server);
        BackendConnection held = transaction != null
                ? transaction.connection(name)
                : snapshots == null ? null : snapshots.connection(name, demand.reads());
        if (held != null && settled == null) {
            adopt(held);
            held.flush();
            return assign(pieces, server, held, true);
        }
        BackendConnection pinned = settled == null ? session.pins().connection(name) : null;
        if (pinned != null) {
            return assign(pieces, server, take(pinned.retain(), server), false);
        }
        List<ShardStatement> statements = new ArrayList<>(pieces.size());
        pieces.forEach(piece -> statements.add(piece.statement()));
        ReadMode reads = transaction == null ? demand.reads() : ReadMode.PRIMARY;
        CompletableFuture<NodeChoice.Node> chosen = settled != null
                ? CompletableFuture.completedFuture(settled)
                : NodeChoice.choose(execution, server, statements, reads, demand.mayWrite());
        return chosen.thenCompose(node -> borrow(pieces, node, true)).exceptionally(failure -> {
            throw counted(Failures.toError(failure), statements);
        });
    }

    /** A statement that got no connection is an error of its shards too, or a dead server would show none. */
    private SqlException counted(SqlException error, List<ShardStatement> statements) {
        long nanos = System.nanoTime() - execution.arrivedNanos();
        Role role = choseReplica ? Role.REPLICA : Role.PRIMARY;
        statements.forEach(statement ->
                execution.services().metrics().shard(statement.shard(), role).record(nanos, true));
        return error;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The nested future is flattened.
    private CompletableFuture<Void> borrow(List<Piece> pieces, NodeChoice.Node node, boolean mayFailOver) {
        choseReplica |= node.isReplica();
        execution.requireNoFailure();
        CompletableFuture<BackendConnection> asked = node.pool().acquire(execution.loop(), request);
        giveUp = error -> node.pool().withdraw(asked, error);
        return asked.handle((first, failure) -> {
                    if (failure == null) {
                        return assign(pieces, node.server(), take(first, node.server()), false);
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

    private BackendConnection take(BackendConnection connection, ServerPools server) {
        adopt(connection);
        if (transaction != null && joins()) {
            // A later branch may have to wait for its xid before it is even queued.
            boolean queued = !transaction.hasBranches();
            await(session.transactions().join(transaction, server, connection), queued);
            String database = session.context().database();
            if (database != null && Maintainer.is(session.context().user())) {
                await(transaction.queueMark(server.rule().name(), Maintainer.markOf(database)), true);
            }
        } else {
            borrowed.add(connection);
        }
        connection.flush();
        return connection;
    }

    private void adopt(BackendConnection connection) {
        CompletableFuture<?> adopted = connection.adopt(demand.settings());
        if (adopted != null) {
            await(adopted, true);
        }
    }

    /** A plain read does no harm under the wrong settings or outside its transaction, as long as nobody sees its rows. */
    private void await(CompletableFuture<?> step, boolean queued) {
        if (harmless && queued) {
            ahead = CompletableFuture.allOf(ahead, step);
        } else {
            prepared = CompletableFuture.allOf(prepared, step);
        }
    }

    /** The work's outcome, unless it failed because a step ahead of it did. */
    <T> CompletableFuture<T> explaining(CompletableFuture<T> work) {
        return ahead.isDone() && !ahead.isCompletedExceptionally()
                ? work
                : Failures.always(ahead, failure -> work).thenCompose(done -> work);
    }

    private CompletableFuture<Void> assign(
            List<Piece> pieces, ServerPools server, BackendConnection connection, boolean held) {
        if (demand.pin() != null) {
            long waitTimeout = execution.generation().profile().waitTimeoutSeconds();
            session.pins().add(server, connection, demand.pin(), waitTimeout);
        }
        for (int i = 0; i < pieces.size(); i++) {
            pieces.get(i).assignTo(connection, i + 1 < pieces.size() || isSerial());
        }
        boolean snapshot = demand.concurrency() == Demand.Concurrency.SNAPSHOTS && !held && !joins();
        legs.add(new Leg(execution, server, connection, pieces, snapshot));
        return DONE;
    }

    boolean failedToSetUp() {
        return ahead.isCompletedExceptionally() || prepared.isCompletedExceptionally();
    }

    /** Stops waiting for a pool. */
    void giveUp(SqlException error) {
        giveUp.accept(error);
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
