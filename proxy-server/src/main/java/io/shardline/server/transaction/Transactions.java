package io.shardline.server.transaction;

import io.netty.channel.EventLoop;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Characteristics;
import io.shardline.routing.control.Isolation;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.replica.ReadBalancer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** When a session's transactions start and end, by one server's rules. */
public final class Transactions {

    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);
    private static final String STATEMENT_SAVEPOINT = "SAVEPOINT statement_start";

    private final Decisions decisions;
    private final ReadBalancer balancer;
    private final EventLoop loop;
    private Characteristics defaults;
    private Characteristics next = Characteristics.NONE;
    private boolean autocommit = true;
    private @Nullable Transaction current;
    private boolean begunExplicitly;
    private boolean tablesLocked;
    /**
     * Why the client's transaction is gone. One server would have hung up; here every statement fails until the client
     * ends the transaction, since otherwise the rest of it would be committed alone.
     */
    private @Nullable String aborted;

    public Transactions(Characteristics defaults, Decisions decisions, ReadBalancer balancer, EventLoop loop) {
        this.defaults = defaults;
        this.decisions = decisions;
        this.balancer = balancer;
        this.loop = loop;
    }

    public @Nullable Transaction current() {
        return current;
    }

    /** The level of the open transaction, or of the next. */
    public @Nullable Isolation isolation() {
        return (current == null ? next.orElse(defaults) : current.characteristics()).isolation();
    }

    /** Whether the current transaction reads from one snapshot. At other levels a server ignores WITH CONSISTENT SNAPSHOT. */
    public boolean keepsSnapshot() {
        return current != null && current.characteristics().isolation() == Isolation.REPEATABLE_READ;
    }

    /** Whether the open transaction, or else the next, may not write. */
    public boolean isReadOnly() {
        return (current == null ? next.orElse(defaults) : current.characteristics()).isReadOnly();
    }

    public boolean isAutocommit() {
        return autocommit;
    }

    public boolean isActive() {
        return aborted != null || (current != null && (begunExplicitly || current.hasBranches()));
    }

    public int status() {
        int status = autocommit ? ServerStatus.AUTOCOMMIT : 0;
        if (isActive()) {
            boolean readOnly = current != null && current.isReadOnly();
            status |= ServerStatus.IN_TRANSACTION | (readOnly ? ServerStatus.IN_READ_ONLY_TRANSACTION : 0);
        }
        return status;
    }

    public CompletableFuture<Void> setAutocommit(boolean on) {
        return (on && !autocommit ? commit() : DONE).thenRun(() -> autocommit = on);
    }

    /** Call outside any transaction. */
    public void setTablesLocked(boolean locked) {
        tablesLocked = locked;
    }

    /** Continues, as if after BEGIN, a transaction that a procedure has left open. Takes the connection. */
    public Transaction adopt(ServerPools server, BackendConnection connection) {
        Transaction transaction = open(Characteristics.NONE);
        transaction.adopt(server, connection);
        begunExplicitly = true;
        return transaction;
    }

    public void setDefaults(Characteristics changes) {
        defaults = changes.orElse(defaults);
    }

    public void setNext(Characteristics changes) {
        if (isActive()) {
            throw ErrorCode.TRANSACTION_IN_PROGRESS.exception();
        }
        next = changes.orElse(next);
    }

    public CompletableFuture<Void> begin(Characteristics asked) {
        Characteristics pending = next;
        return commit().thenRun(() -> {
            open(asked.orElse(pending));
            begunExplicitly = true;
        });
    }

    /** COMMIT or ROLLBACK. */
    public CompletableFuture<Void> end(boolean commit, boolean chain) {
        Characteristics same = current == null ? Characteristics.NONE : current.characteristics();
        CompletableFuture<Void> ended = commit ? commit() : rollback();
        return chain ? ended.thenCompose(done -> begin(same)) : ended;
    }

    /**
     * Runs a statement that uses tables, inside the transaction that it belongs to, if any.
     *
     * @param needsOwn whether, under autocommit, it needs a transaction of its own to be atomic
     */
    public <T> CompletableFuture<T> around(boolean needsOwn, Supplier<CompletableFuture<T>> statement) {
        requireUsable();
        if (current != null || (autocommit && !needsOwn && next.equals(Characteristics.NONE))) {
            return statement.get();
        }
        open(next);
        return autocommit
                ? Failures.always(Failures.attempt(statement), failure -> failure == null ? commit() : rollback())
                : statement.get();
    }

    /** Gives a connection to the current transaction, and queues the start of its branch. */
    public CompletableFuture<Void> join(Transaction transaction, ServerPools server, BackendConnection connection) {
        return transaction.join(server, connection, defaults);
    }

    /** Whether a failed statement must be undone by itself, because its transaction goes on. */
    public boolean outlivesStatement() {
        return begunExplicitly || !autocommit;
    }

    /** Marks where a statement that writes in several steps starts. */
    public CompletableFuture<Void> markStatement(List<BackendConnection> connections) {
        return executeOn(connections, STATEMENT_SAVEPOINT);
    }

    /** Brings the transaction to where one server would leave it after this error. Never fails. */
    public CompletableFuture<Void> recover(SqlException error, List<BackendConnection> used, boolean marked) {
        Transaction transaction = current;
        if (transaction == null || !outlivesStatement()) {
            return DONE;
        }
        if (error.is(ErrorCode.DEADLOCK)) {
            return rollback();
        }
        // Some errors end a server's whole transaction, depending on its settings. A ping's status tells.
        List<CompletableFuture<OkPacket>> pings =
                used.stream().map(BackendConnection::ping).toList();
        return CompletableFuture.allOf(pings.toArray(CompletableFuture<?>[]::new))
                .thenCompose(answered -> {
                    // Without BEGIN, a server shows no transaction until a table has been used.
                    if (!tablesLocked
                            && !pings.stream().allMatch(ping -> ping.join().has(ServerStatus.IN_TRANSACTION))) {
                        return rollback();
                    }
                    return marked ? executeOn(used, "ROLLBACK TO " + STATEMENT_SAVEPOINT) : DONE;
                })
                .exceptionallyCompose(failure -> abort(transaction, failure));
    }

    public CompletableFuture<Void> savepoint(String name) {
        requireUsable();
        if (current == null && autocommit) {
            return DONE;
        }
        Transaction transaction = current != null ? current : open(next);
        return everywhere(transaction, "SAVEPOINT " + transaction.savepoints().add(name));
    }

    /** ROLLBACK TO SAVEPOINT or RELEASE SAVEPOINT. */
    public CompletableFuture<Void> leaveSavepoint(String name, boolean rollBack) {
        requireUsable();
        if (current == null) {
            throw ErrorCode.NO_SUCH_ROUTINE.exception("SAVEPOINT", name);
        }
        String alias = current.savepoints().truncate(name, rollBack);
        return everywhere(current, (rollBack ? "ROLLBACK TO SAVEPOINT " : "RELEASE SAVEPOINT ") + alias);
    }

    private CompletableFuture<Void> everywhere(Transaction transaction, String statement) {
        return transaction
                .executeEverywhere(statement)
                .exceptionallyCompose(failure -> abort(transaction, failure).thenRun(this::requireUsable));
    }

    public CompletableFuture<Void> commit() {
        String loss = current == null ? aborted : current.loss();
        if (loss != null) {
            return rollback().thenRun(() -> {
                throw ErrorCode.TRANSACTION_ABORTED.exception(loss);
            });
        }
        Transaction transaction = close();
        return transaction == null
                ? DONE
                : Failures.always(
                        transaction.commit(), failure -> transaction.written().publish(balancer, loop));
    }

    /** Never fails. */
    public CompletableFuture<Void> rollback() {
        Transaction transaction = close();
        return transaction == null ? DONE : transaction.rollback();
    }

    private CompletableFuture<Void> abort(Transaction transaction, Throwable failure) {
        String loss = transaction.loss();
        String reason = loss != null ? loss : Failures.toError(failure).getMessage();
        return rollback().thenRun(() -> aborted = reason);
    }

    private void requireUsable() {
        if (aborted != null) {
            throw ErrorCode.TRANSACTION_ABORTED.exception(aborted);
        }
    }

    private Transaction open(Characteristics asked) {
        Transaction transaction = new Transaction(asked.orElse(defaults), tablesLocked, decisions, loop);
        current = transaction;
        next = Characteristics.NONE;
        return transaction;
    }

    private @Nullable Transaction close() {
        Transaction transaction = current;
        current = null;
        begunExplicitly = false;
        aborted = null;
        next = Characteristics.NONE;
        return transaction;
    }

    private static CompletableFuture<Void> executeOn(List<BackendConnection> connections, String statement) {
        return CompletableFuture.allOf(connections.stream()
                .map(connection -> connection.execute(statement))
                .toArray(CompletableFuture<?>[]::new));
    }
}
