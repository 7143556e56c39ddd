package io.shardline.server.transaction;

import io.shardline.protocol.OkPacket;
import io.shardline.server.backend.BackendConnection;
import io.shardline.server.backend.ServerPools;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A transaction's part on one server: a plain transaction, or an XA branch. It owns its connection. */
final class Branch {
    private final ServerPools server;
    private final BackendConnection connection;
    private @Nullable String xid;
    private boolean wrote;
    private boolean active = true;
    private boolean settled;

    /** Undoes what the connection must not keep once the transaction has ended. */
    private @Nullable String afterwards;

    Branch(ServerPools server, BackendConnection connection) {
        this.server = server;
        this.connection = connection;
    }

    /** Whether nothing has been sent to end it. */
    boolean isActive() {
        return active;
    }

    /** Begins an XA branch, or a plain transaction if there is no xid. */
    CompletableFuture<OkPacket> queueBegin(@Nullable Xid global) {
        xid = global == null ? null : new BranchId(global, connection.threadId()).sql();
        return connection.queue(xid == null ? "BEGIN" : "XA START " + xid);
    }

    /** Begins a plain transaction without BEGIN, which would end LOCK TABLES; or makes one go on after a COMMIT. */
    CompletableFuture<OkPacket> queueAutocommitOff() {
        afterwards = "SET autocommit = 1";
        return connection.queue("SET autocommit = 0");
    }

    /** Holds a user lock, named by a prefix and the connection's id, until the transaction ends. */
    CompletableFuture<OkPacket> queueMark(String prefix) {
        String lock = "'" + prefix + connection.threadId() + "'";
        afterwards = "DO RELEASE_LOCK(" + lock + ")";
        return connection.queue("DO GET_LOCK(" + lock + ", 0)");
    }

    /** See {@link Xid#ownerLock}. Nobody else asks for this name, so it is free. */
    void queueOwnerLock(Xid global) {
        connection.holdLock(() -> global.ownerLock(connection.threadId()));
    }

    CompletableFuture<OkPacket> prepare(Xid global) {
        queueOwnerLock(global);
        queueEnd();
        return connection.execute("XA PREPARE " + xid);
    }

    CompletableFuture<OkPacket> commitPrepared() {
        return settle("XA COMMIT " + xid);
    }

    CompletableFuture<OkPacket> commitAlone() {
        return settle(xid == null ? "COMMIT" : "XA COMMIT " + xid + " ONE PHASE");
    }

    CompletableFuture<OkPacket> rollback() {
        return settle(xid == null ? "ROLLBACK" : "XA ROLLBACK " + xid);
    }

    private CompletableFuture<OkPacket> settle(String statement) {
        queueEnd();
        CompletableFuture<OkPacket> ended = connection.execute(statement);
        String undo = afterwards;
        if (undo != null) {
            ended = ended.thenCompose(ok -> connection.execute(undo).handle((restored, failure) -> {
                if (failure != null) {
                    connection.close();
                }
                return ok;
            }));
        }
        return ended.whenComplete((ok, failure) -> settled = failure == null);
    }

    /** If XA END fails, so does a PREPARE or COMMIT behind it, and a ROLLBACK works anyway: its reply adds nothing. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void queueEnd() {
        if (xid != null && active) {
            connection.queue("XA END " + xid);
        }
        active = false;
    }

    /** A connection whose transaction is not known to be over is closed: MariaDB loses a prepared branch on a reset. */
    void release() {
        if (!settled) {
            connection.close();
        }
        connection.release();
    }

    void markWritten() {
        wrote = true;
    }

    boolean wrote() {
        return wrote;
    }

    ServerPools server() {
        return server;
    }

    BackendConnection connection() {
        return connection;
    }
}
