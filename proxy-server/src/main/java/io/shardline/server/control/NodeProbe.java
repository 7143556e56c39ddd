package io.shardline.server.control;

import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.catalog.ShardlineSchema;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.ReplicationChannel;
import io.shardline.config.Address;
import io.shardline.config.Daemons;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.control.Sighting.Status;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks one node whether it is writable, over and over, on a thread and a connection of its own. */
final class NodeProbe implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(4);

    private static final Logger LOG = LoggerFactory.getLogger(NodeProbe.class);
    private static final long INTERVAL_MILLIS = 250;
    private static final long LEAST_INTERVAL_MILLIS = 10;
    private static final int PROBES_PER_DESCRIPTION = 8;

    private final Endpoint endpoint;
    private final Consumer<NodeProbe> observer;
    private final Thread thread;
    private final CompletableFuture<Void> first = new CompletableFuture<>();
    private volatile Sighting sighting = Sighting.NONE;

    /** Someone waits for a probe that has yet to start. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Void> requested;

    private long probes;
    private @Nullable Connection connection;
    private ShardlineSchema.@Nullable Identity identityOnConnection;

    /** The observer hears of every probe, on this probe's thread. */
    NodeProbe(Endpoint endpoint, Consumer<NodeProbe> observer) {
        this.endpoint = endpoint;
        this.observer = observer;
        this.thread = Daemons.thread("shardline-probe-" + endpoint.address(), this::run);
    }

    NodeProbe start() {
        thread.start();
        return this;
    }

    Address address() {
        return endpoint.address();
    }

    Sighting sighting() {
        return sighting;
    }

    CompletableFuture<Void> firstProbe() {
        return first;
    }

    /** Completes once the observer has heard of a probe that started after this call. */
    synchronized CompletableFuture<Void> probeNow() {
        if (requested == null) {
            requested = new CompletableFuture<>();
            notifyAll();
        }
        return requested;
    }

    private void run() {
        try {
            CompletableFuture<Void> waiting = first;
            while (true) {
                sighting = probe();
                observer.accept(this);
                waiting.complete(null);
                Thread.sleep(LEAST_INTERVAL_MILLIS);
                waiting = awaitTurn();
            }
        } catch (InterruptedException closed) {
            LOG.debug("Stopped probing {}", address());
        } finally {
            disconnect();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Waking early costs one probe.
    private synchronized CompletableFuture<Void> awaitTurn() throws InterruptedException {
        if (requested == null) {
            wait(INTERVAL_MILLIS);
        }
        CompletableFuture<Void> waiting = Objects.requireNonNullElseGet(requested, CompletableFuture::new);
        requested = null;
        return waiting;
    }

    private Sighting probe() {
        boolean fresh = connection == null;
        try {
            if (connection == null) {
                connection = connect();
            }
            Jdbc jdbc = new Jdbc(connection);
            if (identityOnConnection == null) {
                identityOnConnection = ShardlineSchema.identity(jdbc).orElse(null);
            }
            Status status = jdbc.isReadOnly() ? Status.READ_ONLY : Status.WRITABLE;
            boolean current = !fresh && status == sighting.status() && ++probes % PROBES_PER_DESCRIPTION != 0;
            return new Sighting(status, identityOnConnection, current ? sighting.node() : describe(connection));
        } catch (SQLException | RuntimeException e) {
            disconnect();
            Status status = statusAfter(e);
            // A connection that was killed says nothing about the node.
            return fresh || status == Status.UNRESPONSIVE
                    ? new Sighting(status, sighting.identity(), sighting.node())
                    : probe();
        }
    }

    private static Sighting.Node describe(Connection node) throws SQLException {
        List<Long> sources = sourcesOf(node);
        return new Jdbc(node)
                .list(
                        "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id), @@server_id",
                        row -> new Sighting.Node(row.getString(1), row.getLong(2), sources))
                .get(0);
    }

    /** None for an account that may not monitor replication, which one without replicas need not. */
    private static List<Long> sourcesOf(Connection node) throws SQLException {
        try {
            return Flavor.of(node).channels(node).stream()
                    .filter(ReplicationChannel::running)
                    .map(ReplicationChannel::sourceServerId)
                    .toList();
        } catch (SQLException e) {
            if (e.getErrorCode() == ErrorCode.PRIVILEGE_NEEDED.code()) {
                return List.of();
            }
            throw e;
        }
    }

    private static Status statusAfter(Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SocketTimeoutException) {
                return Status.UNRESPONSIVE;
            }
            if (cause instanceof SocketException
                    || cause instanceof EOFException
                    || cause instanceof UnknownHostException) {
                return Status.DOWN;
            }
        }
        return Status.UNKNOWN;
    }

    private Connection connect() throws SQLException {
        Properties properties = endpoint.properties();
        properties.setProperty("connectTimeout", Long.toString(TIMEOUT.toMillis()));
        properties.setProperty("socketTimeout", Long.toString(TIMEOUT.toMillis()));
        return DriverManager.getConnection(endpoint.url(), properties);
    }

    private void disconnect() {
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("Cannot close the probe's connection to {}", address(), e);
        }
        connection = null;
        identityOnConnection = null;
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
