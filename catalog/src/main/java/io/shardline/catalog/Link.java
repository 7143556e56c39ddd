package io.shardline.catalog;

import io.shardline.config.Daemons;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The keeper's own connection to one primary, with the last reading of it. A lost connection is remade in the
 * background, so that a server which is down delays nothing that can do without it.
 */
final class Link implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Link.class);
    private static final int POLL_TIMEOUT_MILLIS = 2_000;
    private static final int WORK_TIMEOUT_MILLIS = 30_000;

    /** The idle limit frees the locks of a proxy that is frozen or cut off; a live one polls far more often. */
    private static final String SESSION = "SET SESSION wait_timeout = 60, lock_wait_timeout = 2,"
            + " innodb_lock_wait_timeout = 1, sql_quote_show_create = 1";

    private final String server;
    private final Endpoint endpoint;
    private final Dialer dialer;

    /** Whether changes to the catalog wait for its acknowledgement, as they must for a proxy. */
    private final boolean reader;

    private final String idIfBlank = UUID.randomUUID().toString();

    private @Nullable CompletableFuture<Connection> attempt;
    private @Nullable Connection connection;
    private @Nullable String failure;
    private boolean wrongServer;
    private @Nullable ServerState state;
    private OwnChanges own = OwnChanges.NONE;
    private @Nullable String readerId;
    private long polledGeneration;
    private long acknowledgedGeneration;

    Link(String server, Endpoint endpoint) {
        this(server, endpoint, Dialer.DIRECT, true);
    }

    /** For a process that serves no statements: reading through it writes nothing. */
    static Link observer(String server, Endpoint endpoint, Dialer dialer) {
        return new Link(server, endpoint, dialer, false);
    }

    private Link(String server, Endpoint endpoint, Dialer dialer, boolean reader) {
        this.dialer = dialer;
        this.reader = reader;
        this.server = server;
        this.endpoint = endpoint;
        this.attempt = connect();
    }

    String server() {
        return server;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    boolean isUp() {
        return connection != null;
    }

    /** The last reading, which outlasts the connection. */
    @Nullable
    ServerState state() {
        return state;
    }

    String whyDown() {
        return String.valueOf(failure);
    }

    UnreachableException unreachable() {
        return new UnreachableException(toString(), whyDown());
    }

    Jdbc jdbc() {
        if (connection == null) {
            throw unreachable();
        }
        return new Jdbc(connection);
    }

    /** Another connection to the same server, for work that takes long. */
    Connection dial() throws SQLException {
        return dialer.dial(endpoint);
    }

    /** Whether the link is up, after waiting for an attempt to connect. A failure from before the call does not count. */
    boolean awaitConnection() {
        for (int attempts = 0; attempts < 2 && connection == null; attempts++) {
            boolean fresh = attempt == null || !attempt.isDone();
            if (attempt == null) {
                attempt = connect();
            }
            adopt(attempt);
            if (fresh) {
                break;
            }
        }
        return isUp();
    }

    /** Like {@link #awaitConnection}, but also for a connection whose loss has not been noticed yet. */
    boolean reconnect() {
        poll();
        return awaitConnection();
    }

    /** Whether the server has changed since it was last read. Also notices that it has gone or come back. */
    boolean poll() {
        if (connection == null && attempt != null && attempt.isDone()) {
            adopt(attempt);
        }
        if (connection == null) {
            if (attempt == null) {
                attempt = connect();
            }
            return false;
        }
        try {
            connection.setNetworkTimeout(Runnable::run, POLL_TIMEOUT_MILLIS);
            ShardlineSchema.Identity identity = identity();
            connection.setNetworkTimeout(Runnable::run, WORK_TIMEOUT_MILLIS);
            polledGeneration = identity.generation();
            return state == null
                    || !identity.equals(state.identity())
                    || (reader && readerId == null && !state.isBlank());
        } catch (SQLException e) {
            lose(e);
            return false;
        }
    }

    /** Does nothing while the link is down, and takes it down if the server cannot be read. */
    void read(Set<String> shardSchemas, Depth depth) {
        if (connection == null) {
            return;
        }
        try {
            requireWritable();
            ShardlineSchema.Identity identity = identity();
            boolean reconnected = reader && readerId == null;
            if (reconnected && identity.generation() > 0) {
                readerId = Readers.register(jdbc());
            }
            state = ServerState.read(
                    jdbc(), identity, shardSchemas, state, reconnected ? Depth.Whole.EVERYTHING : depth, own);
            own = OwnChanges.NONE;
            if (failure != null) {
                LOG.info("Reached {}", this);
                failure = null;
            }
        } catch (SQLException e) {
            lose(e);
        }
    }

    /** Makes every proxy read the server again, after a change to no more than these tables. */
    void announce(Set<Definitions.Key> tables) throws SQLException {
        ShardlineSchema.advanceGeneration(jdbc());
        own = own.andTables(tables);
    }

    /** Makes every proxy read the server again, after a change to no more than its placement records. */
    void announceRecords() throws SQLException {
        ShardlineSchema.advanceGeneration(jdbc());
        own = own.andRecords();
    }

    /** Tells the server that this proxy's snapshot reflects what the last poll saw. */
    void acknowledge() {
        if (connection != null && readerId != null && acknowledgedGeneration != polledGeneration) {
            try {
                requireWritable();
                Readers.acknowledge(jdbc(), readerId, polledGeneration);
                acknowledgedGeneration = polledGeneration;
            } catch (SQLException e) {
                lose(e);
            }
        }
    }

    boolean othersAreCurrent() {
        try {
            return connection == null
                    || readerId == null
                    || Readers.lagging(jdbc()).stream().allMatch(readerId::equals);
        } catch (SQLException e) {
            lose(e);
            return true;
        }
    }

    /** An account that may write in spite of read_only would otherwise make a replica diverge. */
    private void requireWritable() throws SQLException {
        if (jdbc().isReadOnly()) {
            throw new SQLException("it is read-only, so it is not a primary");
        }
    }

    private ShardlineSchema.Identity identity() throws SQLException {
        ShardlineSchema.Identity identity = ShardlineSchema.identity(jdbc())
                .orElseGet(() -> new ShardlineSchema.Identity(ShardlineSchema.FORMAT, server, idIfBlank, 0));
        if (identity.format() != ShardlineSchema.FORMAT) {
            throw new WrongServerException(
                    "its _shardline schema has format " + identity.format() + ", which needs a newer Shardline");
        }
        if (!identity.name().equals(server)) {
            throw new WrongServerException("the server there is recorded as '" + identity.name()
                    + "'; check for swapped addresses, and keep a server's name once it has been used");
        }
        if (state != null
                && !state.isBlank()
                && (identity.generation() == 0 || !identity.id().equals(state.id()))) {
            throw new WrongServerException("the server there is no longer the one that holds the data");
        }
        return identity;
    }

    /** Whether the link is down because something else than the expected server answers. */
    boolean foundWrongServer() {
        return connection == null && wrongServer;
    }

    private CompletableFuture<Connection> connect() {
        CompletableFuture<Connection> started = new CompletableFuture<>();
        Daemons.thread("shardline-connect-" + server, () -> {
                    try {
                        Connection opened = dialer.dial(endpoint);
                        if (!started.complete(opened)) {
                            opened.close();
                        }
                    } catch (SQLException | RuntimeException e) {
                        started.completeExceptionally(e);
                    }
                })
                .start();
        return started;
    }

    private void adopt(CompletableFuture<Connection> outcome) {
        try {
            connection = outcome.get();
            attempt = null;
            connection.setNetworkTimeout(Runnable::run, WORK_TIMEOUT_MILLIS);
            jdbc().execute(SESSION);
            requireWritable();
        } catch (ExecutionException e) {
            attempt = null;
            lose(Objects.requireNonNullElse(e.getCause(), e));
        } catch (SQLException e) {
            lose(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            failure = "the proxy is stopping";
        }
    }

    void lose(Throwable cause) {
        String reason = UnreachableException.reason(cause);
        if (failure == null && state != null) {
            LOG.warn("Lost {}: {}", this, reason);
        }
        failure = reason;
        wrongServer = cause instanceof WrongServerException;
        disconnect();
    }

    private void disconnect() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("Cannot close the connection to {}", this, e);
        }
        connection = null;
        readerId = null;
        acknowledgedGeneration = 0;
    }

    @Override
    public void close() {
        if (attempt != null && !attempt.cancel(false) && !attempt.isCompletedExceptionally()) {
            connection = attempt.join();
        }
        attempt = null;
        disconnect();
    }

    @Override
    public String toString() {
        return "server " + server + " at " + endpoint.address();
    }

    private static final class WrongServerException extends SQLException {
        private static final long serialVersionUID = 1L;

        WrongServerException(String reason) {
            super(reason);
        }
    }
}
