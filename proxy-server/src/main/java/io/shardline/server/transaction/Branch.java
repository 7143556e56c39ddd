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
    private final @Nullable String xid;
    private boolean wrote;
    private boolean active = true;
    private boolean settled;

    Branch(ServerPools server, BackendConnection connection, @Nullable Xid xid) {
        this.server = server;
        this.connection = connection;
        this.xid = xid == null ? null : xid.ofBranch(connection.threadId());
    }

    CompletableFuture<OkPacket> queueBegin() {
        return connection.queue(xid == null ? "BEGIN" : "XA START " + xid);
    }

    CompletableFuture<OkPacket> prepare() {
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
        return connection.execute(statement).whenComplete((ok, failure) -> settled = failure == null);
    }

    /** If XA END fails, so does a PREPARE or COMMIT behind it, and a ROLLBACK works anyway: its reply adds nothing. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void queueEnd() {
        if (xid != null && active) {
            active = false;
            connection.queue("XA END " + xid);
        }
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
