package io.shardline.server.execute;

import io.netty.channel.EventLoop;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.backend.Settings;
import io.shardline.server.control.PeriodNews;
import io.shardline.server.metrics.Role;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of one statement on the shards. Success, failure and interruption all leave through the same clean-up. */
@SuppressWarnings("FutureReturnValueIgnored") // Kills are awaited through a field.
final class Execution {
    /** Not an error for the client: the rules changed while the statement waited, so it must be routed again. */
    @SuppressWarnings("StaticAssignmentOfThrowable") // It is immutable, and has no stack trace.
    static final SqlException STALE_ROUTE = ErrorCode.INTERNAL.exception("the rules changed");

    /** How long the other shards get to finish by themselves after one has failed, and the pause between kills. */
    private static final long KILL_DELAY_MILLIS = 100;

    private static final int SERVER_IS_READ_ONLY = 1290;
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Services services;
    private final Session session;
    private final Generation generation;
    private final long arrivedNanos;
    private final @Nullable Snapshots snapshots;
    private @Nullable Borrowing borrowing;
    private @Nullable Function<ServerPools, NodeChoice.Node> settled;
    private @Nullable SqlException failure;
    private @Nullable Runnable onFailure;
    private CompletableFuture<Void> kills = DONE;
    private boolean sent;
    private boolean marked;
    private boolean stopsOnFailure = true;

    Execution(Services services, Session session, long arrivedNanos, @Nullable Snapshots snapshots) {
        this.snapshots = snapshots;
        this.services = services;
        this.session = session;
        this.generation = session.generation();
        this.arrivedNanos = arrivedNanos;
    }

    /** Gives the pieces their connections, does the work, and gives the connections back. */
    <T> CompletableFuture<T> withConnections(List<Piece> pieces, Demand demand, Supplier<CompletableFuture<T>> work) {
        for (Piece piece : pieces) {
            session.requireInSnapshot(piece.statement());
            session.trace().sent(piece.statement());
        }
        Borrowing connections = new Borrowing(this, demand);
        borrowing = connections;
        CompletableFuture<Void> acquired = Failures.attempt(() -> acquire(connections, pieces, demand));
        CompletableFuture<T> worked = Failures.then(acquired, ready -> {
            requireNoFailure();
            if (demand.mayWrite()) {
                pieces.forEach(piece -> services.gatekeeper().requireWritable(piece.statement()));
            }
            if (demand.mayWrite() && isStale(pieces)) {
                throw STALE_ROUTE;
            }
            return connections.explaining(work.get());
        });
        CompletableFuture<T> cleaned = Failures.always(worked, error -> cleanUp(connections, error));
        return demand.mayWrite()
                ? cleaned.exceptionally(failure -> {
                    throw rerouteIfDemoted(Failures.toError(failure), connections);
                })
                : cleaned;
    }

    private CompletableFuture<Void> acquire(Borrowing connections, List<Piece> pieces, Demand demand) {
        PeriodNews news = services.control().periods().news();
        return demand.mayWrite() && news.isSpreading()
                ? onLoop(news.awaitSpread(pieces.stream().map(Piece::statement).toList()))
                        .thenCompose(known -> connections.acquire(pieces))
                : connections.acquire(pieces);
    }

    /** A long write must not start over at every schema change, so in a transaction only its own tables count. */
    private boolean isStale(List<Piece> pieces) {
        Generation newest = services.newest().get();
        if (newest.isSameAs(generation)) {
            return false;
        }
        List<PhysicalTable> tables = pieces.stream()
                .flatMap(piece -> piece.statement().tables().stream())
                .toList();
        return session.transactions().current() == null
                || tables.isEmpty()
                || pieces.get(0).statement().needsSchema()
                || !tables.stream().allMatch(table -> newest.agreesWith(generation, table));
    }

    /** Borrows a connection outside any transaction, for the caller to release. */
    CompletableFuture<BackendConnection> keepConnection(ShardStatement statement, Demand demand) {
        Borrowing connections = new Borrowing(this, demand);
        borrowing = connections;
        List<Piece> pieces = Piece.of(List.of(statement));
        return Failures.always(
                Failures.attempt(() -> connections.acquire(pieces))
                        .thenApply(ready -> pieces.get(0).connection()),
                error -> error == null ? DONE : cleanUp(connections, error));
    }

    private CompletableFuture<Void> cleanUp(Borrowing connections, @Nullable SqlException error) {
        // A KILL on its way must land before its connection runs anything else.
        CompletableFuture<Void> quiet = kills;
        if (error != null) {
            reportLostReplicas(connections);
            if (connections.joins()) {
                quiet = quiet.thenCompose(
                        killed -> session.transactions().recover(error, connections.connections(), marked));
            }
        }
        CompletableFuture<Void> released = quiet.thenRun(connections::release);
        return error != null && error.code() == SERVER_IS_READ_ONLY
                ? released.thenCompose(done -> suspectPrimaries(connections))
                : released;
    }

    private CompletableFuture<Void> suspectPrimaries(Borrowing connections) {
        return onLoop(CompletableFuture.allOf(connections.legs().stream()
                .map(leg -> services.control().suspect(leg.server().rule().name()))
                .toArray(CompletableFuture<?>[]::new)));
    }

    /** A write that a demoted primary refused has changed nothing, so outside a transaction it can wait for the new one. */
    private SqlException rerouteIfDemoted(SqlException error, Borrowing connections) {
        boolean demoted = error.code() == SERVER_IS_READ_ONLY
                && !session.transactions().outlivesStatement()
                && (!services.newest().get().isSameAs(generation)
                        || connections.legs().stream()
                                .anyMatch(leg -> services.control()
                                                .awaitPrimary(
                                                        leg.server().rule().name(), true)
                                        != null));
        return demoted ? STALE_ROUTE : error;
    }

    private void reportLostReplicas(Borrowing connections) {
        for (Leg leg : connections.legs()) {
            BackendConnection connection = leg.connection();
            if (!connection.isOpen() && connection.endpoint().role() == Role.REPLICA) {
                services.balancer()
                        .failed(leg.server().rule(), connection.endpoint().address());
            }
        }
    }

    /** Runs every piece. Completes when all connections are quiet, and fails if any piece did. */
    CompletableFuture<Void> runPieces(Leg.Pace pace) {
        sent = true;
        CompletableFuture<Void> all = null;
        for (Leg leg : legs()) {
            if (all == null) {
                all = leg.run(pace);
            } else if (isSerial()) {
                all = all.thenCompose(previous -> leg.run(pace));
            } else {
                all = CompletableFuture.allOf(all, leg.run(pace));
            }
        }
        return (all == null ? DONE : all).thenCompose(quiet -> kills).thenRun(this::requireNoFailure);
    }

    /** Runs one piece alone. {@link #runPieces} then runs the rest. */
    CompletableFuture<Void> runFirstPiece() {
        sent = true;
        return legs().get(0).runOne().thenCompose(quiet -> kills).thenRun(this::requireNoFailure);
    }

    /** Lets a failure undo this statement alone, on every server, and leave its transaction going. */
    CompletableFuture<Void> markStatement() {
        return borrowing == null
                ? DONE
                : session.transactions().markStatement(borrowing.connections()).thenRun(() -> marked = true);
    }

    /** Records a failure, and stops the rest of the statement. A deadlock outranks others, since it ends the transaction. */
    void fail(SqlException error) {
        boolean first = failure == null;
        if (first || error.is(ErrorCode.DEADLOCK)) {
            failure = error;
        }
        if (first) {
            if (onFailure != null) {
                onFailure.run();
            }
            // A connection that has finished may be serving someone else by now.
            legs().stream()
                    .filter(Leg::isRunning)
                    .forEach(leg -> leg.connection().setPaused(false));
            if (stopsOnFailure && isRunning()) {
                killLater();
            }
            if (borrowing != null) {
                borrowing.giveUp(error);
            }
        }
    }

    /** KILL QUERY. A write that the server completes all the same still succeeds, so that the client is told the truth. */
    void interrupt(boolean write) {
        if (!write || !sent) {
            fail(ErrorCode.INTERRUPTED.exception());
        }
        killRunning();
    }

    /** Gives up the locks that a deadlock across servers waits for. */
    void abortAsDeadlock() {
        if (isRunning()) {
            fail(ErrorCode.DEADLOCK.exception());
            killRunning();
        }
    }

    boolean isRunning() {
        return legs().stream().anyMatch(Leg::isRunning);
    }

    private void killLater() {
        loop().schedule(this::killRunning, KILL_DELAY_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Repeats, since a kill stops only the statement that is running at that moment. */
    private void killRunning() {
        if (!kills.isDone()) {
            return;
        }
        List<CompletableFuture<?>> killing = new ArrayList<>();
        for (Leg leg : legs()) {
            if (leg.isRunning()) {
                killing.add(services.killer()
                        .kill(leg.server().rule(), leg.connection())
                        .handleAsync((killed, notKilled) -> closeUnless(notKilled == null, leg), loop()));
            }
        }
        if (!killing.isEmpty()) {
            kills = CompletableFuture.allOf(killing.toArray(CompletableFuture<?>[]::new));
            kills.thenRun(this::killLater);
        }
    }

    private static boolean closeUnless(boolean killed, Leg leg) {
        if (!killed) {
            leg.connection().close();
        }
        return killed;
    }

    /** For DDL, which cannot be undone: what is running on other servers runs to its end. */
    void finishDespiteFailure() {
        stopsOnFailure = false;
    }

    void whenFailed(Runnable action) {
        onFailure = action;
    }

    boolean hasFailed() {
        return failure != null;
    }

    void requireNoFailure() {
        if (failure != null) {
            throw failure;
        }
    }

    /** For a statement on one server whose node has been chosen already. */
    void settleOn(NodeChoice.Node chosen) {
        settled = server -> chosen;
    }

    /** For a statement that is to stay off the connections which the session holds. */
    void settleOnReservedPrimaries() {
        if (session.lockedTables() != null) {
            // No other connection could read the tables, and none holds a row of them.
            return;
        }
        settled = server -> new NodeChoice.Node(
                server,
                Objects.requireNonNull(server.reserved().get(server.rule().primary())));
    }

    NodeChoice.@Nullable Node settledNode(ServerPools server) {
        return settled == null ? null : settled.apply(server);
    }

    /** Whether it visits its servers in turn, as whatever locks rows does. */
    boolean isSerial() {
        return borrowing != null && borrowing.isSerial();
    }

    /** Whether a connection failed to take its settings, and so ran nothing that counts. */
    boolean failedToSetUp() {
        return borrowing != null && borrowing.failedToSetUp();
    }

    boolean choseReplica() {
        return borrowing != null && borrowing.choseReplica();
    }

    /** The session's settings, with NOW() fixed so that every shard reads the same clock. */
    Settings settingsAtOneTime() {
        Map<String, String> clock = session.stoppedClock();
        return clock.isEmpty() ? session.settings() : session.settings().with(clock);
    }

    /** Continues on the session's event loop. */
    <T> CompletableFuture<T> onLoop(CompletableFuture<T> elsewhere) {
        return elsewhere.isDone() ? elsewhere : elsewhere.whenCompleteAsync((value, error) -> {}, loop());
    }

    private List<Leg> legs() {
        return borrowing == null ? List.of() : borrowing.legs();
    }

    Services services() {
        return services;
    }

    Session session() {
        return session;
    }

    Generation generation() {
        return generation;
    }

    EventLoop loop() {
        return session.client().loop();
    }

    /** Those of the steps that this is one of, if any. */
    @Nullable
    Snapshots snapshots() {
        return snapshots;
    }

    long arrivedNanos() {
        return arrivedNanos;
    }
}
