package io.shardline.server.transaction;

import static io.shardline.server.transaction.AtomicCommit.onEach;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.SqlException;
import io.shardline.routing.control.Characteristics;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.Failures;
import io.shardline.server.backend.ServerPools;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One transaction. Its first server runs a plain transaction, so one that stays there pays nothing; others join by XA. */
public final class Transaction {
    private final Characteristics characteristics;
    private final List<Branch> branches = new ArrayList<>(2);
    private final Savepoints savepoints = new Savepoints();
    private final WrittenRows written = new WrittenRows();
    private final long startMillis = System.currentTimeMillis();
    private final boolean underTableLocks;
    private final Decisions decisions;
    private final Executor loop;
    private @Nullable CompletableFuture<Xid> xid;

    /** @param underTableLocks whether its connections hold LOCK TABLES, and so can have no XA branch */
    Transaction(Characteristics characteristics, boolean underTableLocks, Decisions decisions, Executor loop) {
        this.underTableLocks = underTableLocks;
        this.decisions = decisions;
        this.loop = loop;
        this.characteristics = characteristics;
    }

    /** The connection that this transaction holds on a server, if any. */
    public @Nullable BackendConnection connection(String server) {
        Branch branch = branch(server);
        return branch == null ? null : branch.connection();
    }

    /**
     * Takes a connection, and queues on it the start of this transaction.
     *
     * @param defaults what the connection's settings would give a transaction
     */
    CompletableFuture<Void> join(ServerPools server, BackendConnection connection, Characteristics defaults) {
        boolean plain = branches.isEmpty() || isReadOnly() || underTableLocks;
        Branch branch = new Branch(server, connection);
        branches.add(branch);
        CompletableFuture<Void> begun =
                plain ? begin(branch, null, defaults) : xid().thenCompose(global -> begin(branch, global, defaults));
        return begun.whenComplete((started, failure) -> {
            if (failure != null && branch.isActive()) {
                connection.close();
            }
        });
    }

    /** Takes a connection on which a procedure has begun this transaction. */
    void adopt(ServerPools server, BackendConnection connection) {
        branches.add(new Branch(server, connection));
    }

    /** Makes the one server that it has reached begin anew after each COMMIT of a procedure. */
    public CompletableFuture<OkPacket> queueAutocommitOff() {
        return branches.get(0).queueAutocommitOff();
    }

    /** Queues, on a server that it has just joined, a lock by which others can find it there. */
    public CompletableFuture<OkPacket> queueMark(String server, String prefix) {
        return Objects.requireNonNull(branch(server)).queueMark(prefix);
    }

    private CompletableFuture<Xid> xid() {
        if (xid == null) {
            Branch decider = branches.get(0);
            CompletableFuture<Xid> next = decisions.nextXid(
                    decider.server().rule(), decider.connection().threadId());
            xid = next.isDone() ? next : next.whenCompleteAsync((value, failure) -> {}, loop);
        }
        return xid;
    }

    private CompletableFuture<Void> begin(Branch branch, @Nullable Xid global, Characteristics defaults) {
        if (!branch.isActive()) {
            throw ErrorCode.TRANSACTION_ABORTED.exception(
                    "it ended before it reached " + branch.server().rule().name());
        }
        BackendConnection connection = branch.connection();
        List<CompletableFuture<?>> steps = new ArrayList<>();
        if (!characteristics.equals(defaults)) {
            steps.add(connection.queue("SET TRANSACTION ISOLATION LEVEL "
                    + Objects.requireNonNull(characteristics.isolation()).keywords()
                    + (isReadOnly() ? ", READ ONLY" : ", READ WRITE")));
        }
        steps.add(underTableLocks ? branch.queueAutocommitOff() : branch.queueBegin(global));
        savepoints.aliases().forEach(alias -> steps.add(connection.queue("SAVEPOINT " + alias)));
        if (global != null) {
            // The xid may have come after the caller's own flush.
            connection.flush();
        }
        return CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new));
    }

    /** Call before the statement is sent. See {@link WrittenRows#add}. */
    public void willWrite(ShardStatement statement, boolean anywhere) {
        Objects.requireNonNull(branch(statement.shard().server())).markWritten();
        written.add(statement, anywhere);
    }

    public List<Link> links() {
        return branches.stream()
                .map(branch ->
                        new Link(branch.server().rule(), branch.connection().threadId()))
                .toList();
    }

    public long startMillis() {
        return startMillis;
    }

    public boolean isReadOnly() {
        return characteristics.isReadOnly();
    }

    Characteristics characteristics() {
        return characteristics;
    }

    Savepoints savepoints() {
        return savepoints;
    }

    WrittenRows written() {
        return written;
    }

    public boolean hasBranches() {
        return !branches.isEmpty();
    }

    /** Why the transaction cannot commit any more, if a connection of it is gone. */
    @Nullable
    String loss() {
        for (Branch branch : branches) {
            if (!branch.connection().isOpen()) {
                return "its connection to " + branch.connection().endpoint() + " was lost";
            }
        }
        return null;
    }

    CompletableFuture<Void> executeEverywhere(String statement) {
        return onEach(branches, branch -> branch.connection().execute(statement));
    }

    CompletableFuture<Void> commit() {
        List<Branch> writers = new ArrayList<>();
        List<Branch> readers = new ArrayList<>();
        for (Branch branch : branches) {
            (branch.wrote() ? writers : readers).add(branch);
        }
        CompletableFuture<Void> decided;
        if (writers.size() > 1 && underTableLocks) {
            decided = onEach(writers, Transaction::commitUnderTableLocks);
        } else if (writers.size() > 1 && !isReadOnly()) {
            Branch decider = branches.get(0);
            readers.remove(decider);
            List<Branch> participants = new ArrayList<>(writers);
            participants.remove(decider);
            decided =
                    xid().thenCompose(global -> new AtomicCommit(global, decider, participants, decisions, loop).run());
        } else {
            decided = onEach(writers, Transaction::commitOnlyWriter);
        }
        // Readers hold their locks until the writes are in.
        return Failures.always(
                decided, failure -> release(onEach(readers, failure == null ? Branch::commitAlone : Branch::rollback)));
    }

    /** Nothing can be prepared, so the commits leave together, in one turn of the loop. */
    private static CompletableFuture<?> commitUnderTableLocks(Branch writer) {
        return writer.commitAlone().exceptionally(failure -> {
            throw ErrorCode.COMMIT_PARTIAL.exception(writer.connection().endpoint());
        });
    }

    private static CompletableFuture<?> commitOnlyWriter(Branch writer) {
        return writer.commitAlone().exceptionally(failure -> {
            SqlException error = Failures.toError(failure);
            throw error.is(ErrorCode.CONNECTION_LOST) ? AtomicCommit.unknown(writer) : error;
        });
    }

    /** Never fails: a branch that cannot be rolled back is closed, which does the same. */
    CompletableFuture<Void> rollback() {
        return release(onEach(branches, Branch::rollback));
    }

    private CompletableFuture<Void> release(CompletableFuture<Void> ended) {
        return ended.exceptionally(failure -> null).thenRun(() -> {
            branches.forEach(Branch::release);
            branches.clear();
        });
    }

    private @Nullable Branch branch(String server) {
        for (Branch branch : branches) {
            if (branch.server().rule().name().equals(server)) {
                return branch;
            }
        }
        return null;
    }
}
