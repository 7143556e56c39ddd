package io.shardline.migration.reshard;

import io.shardline.catalog.Dialer;
import io.shardline.catalog.Endpoint;
import io.shardline.catalog.Jdbc;
import io.shardline.config.Daemons;
import io.shardline.config.Rules;
import io.shardline.migration.table.ConnectionGuard;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The right to work on some servers, which one runner has at a time: a user lock on each, which goes with its connection.
 * So a dead runner loses it at once, and a frozen one when that connection has been idle for too long.
 *
 * <p>Each connection that a runner works on is marked, and then checked against its lease. A successor begins by killing
 * the marked ones. So a runner that wakes after being replaced has no connection left, and can open none.
 */
final class Lease implements ConnectionGuard, Dialer, AutoCloseable {
    static final Duration LAPSE = Duration.ofSeconds(15);

    private static final Logger LOG = LoggerFactory.getLogger(Lease.class);
    private static final String LOCK = "shardline:runner";
    private static final String MARK = "shardline:working:";

    private static final long HEARTBEAT_MILLIS = 1000;
    private static final long POLL_MILLIS = 20;

    /** For a server to notice that a runner has just died. */
    private static final int GRACE_SECONDS = 2;

    private final String token = LOCK + ":" + UUID.randomUUID();
    private final ServerPools holders;
    private final List<Connection> connections = new ArrayList<>();
    private final List<Thread> heartbeats = new ArrayList<>();
    private volatile @Nullable SQLException loss;

    private Lease(ServerPools holders) {
        this.holders = holders;
    }

    /** On every server of these rules. Empty if another runner has one of them. */
    static Optional<Lease> take(Rules... rules) throws SQLException, InterruptedException {
        Lease lease = new Lease(ServerPools.of(ConnectionGuard.NONE, rules));
        boolean taken = false;
        try {
            for (String server : Stream.of(rules)
                    .flatMap(each -> each.servers().keySet().stream())
                    .collect(Collectors.toCollection(TreeSet::new))) {
                if (!lease.extendTo(server)) {
                    return Optional.empty();
                }
            }
            taken = true;
            return Optional.of(lease);
        } finally {
            if (!taken) {
                lease.close();
            }
        }
    }

    static boolean isTaken(Connection server) throws SQLException {
        return new Jdbc(server).number("SELECT IS_USED_LOCK(?)", LOCK) != 0;
    }

    private boolean extendTo(String server) throws SQLException, InterruptedException {
        Connection connection = holders.dedicated(server);
        connections.add(connection);
        Jdbc jdbc = new Jdbc(connection);
        jdbc.execute("SET SESSION wait_timeout = " + LAPSE.toSeconds());
        connection.setNetworkTimeout(Runnable::run, (int) LAPSE.toMillis());
        if (jdbc.number("SELECT GET_LOCK(?, 0)", token) != 1) {
            throw new ReshardException("server " + server
                    + " is also listed under another name; a server keeps its name, and is listed once");
        }
        if (jdbc.number("SELECT GET_LOCK(?, ?)", LOCK, GRACE_SECONDS) != 1) {
            return false;
        }
        evictPredecessors(jdbc);
        Thread heartbeat = Daemons.thread("shardline-lease-" + server, () -> beat(server, jdbc));
        heartbeats.add(heartbeat);
        heartbeat.start();
        return true;
    }

    /** On the lease's own connection, so that only its holder can do it. A killed connection keeps its mark until it has rolled back. */
    private static void evictPredecessors(Jdbc jdbc) throws SQLException, InterruptedException {
        while (true) {
            List<Long> marked = jdbc.list(
                    "SELECT id FROM information_schema.processlist WHERE IS_USED_LOCK(CONCAT(?, id)) = id",
                    row -> row.getLong(1),
                    MARK);
            if (marked.isEmpty()) {
                return;
            }
            for (long id : marked) {
                jdbc.disconnect(id);
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    private void beat(String server, Jdbc jdbc) {
        try {
            while (!jdbc.isReadOnly()) {
                Thread.sleep(HEARTBEAT_MILLIS);
            }
            loss = lost("server " + server + " is read-only");
        } catch (SQLException e) {
            loss = lost("the connection to server " + server + " has ended");
        } catch (InterruptedException e) {
            loss = lost("it was given back");
        }
    }

    private static SQLException lost(String cause) {
        return new SQLTransientConnectionException("this runner has lost its lease: " + cause);
    }

    /** Notices a loss within a second or so. Safety does not depend on it. */
    void require() throws SQLException {
        SQLException found = loss;
        if (found != null) {
            throw found;
        }
    }

    @Override
    public void admit(Connection connection) throws SQLException {
        Jdbc jdbc = new Jdbc(connection);
        jdbc.execute("DO GET_LOCK(CONCAT(?, CONNECTION_ID()), 0)", MARK);
        if (jdbc.number("SELECT IS_USED_LOCK(?)", token) == 0 && !jdbc.isReadOnly()) {
            loss = lost("a server has restarted, or been replaced");
            require();
        }
    }

    @Override
    public Connection dial(Endpoint endpoint) throws SQLException {
        Connection connection = Dialer.DIRECT.dial(endpoint);
        try {
            admit(connection);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        heartbeats.forEach(Thread::interrupt);
        try (holders) {
            for (Connection connection : connections) {
                try (connection) {
                    // A server learns of a closed connection a moment later, and the next command may be quicker.
                    new Jdbc(connection).execute("DO RELEASE_LOCK(?)", LOCK);
                } catch (SQLException e) {
                    LOG.debug("The lease has gone with its connection", e);
                }
            }
        }
    }
}
