package io.shardline.migration.copy;

import io.shardline.catalog.Endpoint;
import io.shardline.catalog.flavor.BinaryLog;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.catalog.flavor.LogPosition;
import io.shardline.migration.stream.SourceLog;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds replicas that lack something which their primary had logged a given time ago. Unlike Seconds_Behind_Source, that
 * also holds for one that has stopped. One that cannot be reached serves no reads, and is left out.
 */
final class ReplicaLag implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaLag.class);
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long RECONNECT_NANOS = TimeUnit.SECONDS.toNanos(30);

    private record Sample(long nanos, LogPosition position) {}

    private final ServerPools servers;
    private final Map<String, Deque<Sample>> samples = new TreeMap<>();
    private final Map<Endpoint, Connection> connections = new ConcurrentHashMap<>();
    private final Map<Endpoint, Long> failedNanos = new HashMap<>();
    private long checkedNanos = System.nanoTime() - CHECK_NANOS;
    private Optional<String> behind = Optional.empty();

    ReplicaLag(ServerPools servers, Set<String> names) {
        this.servers = servers;
        names.forEach(name -> samples.put(name, new ArrayDeque<>()));
    }

    /** Names a replica that is further behind than this. */
    synchronized Optional<String> behind(Duration limit) throws SQLException {
        if (System.nanoTime() - checkedNanos >= CHECK_NANOS) {
            behind = Optional.empty();
            for (Map.Entry<String, Deque<Sample>> server : samples.entrySet()) {
                check(server.getKey(), server.getValue(), limit);
            }
            checkedNanos = System.nanoTime();
        }
        return behind;
    }

    private void check(String server, Deque<Sample> taken, Duration limit) throws SQLException {
        List<Endpoint> replicas = servers.replicas(server);
        if (replicas.isEmpty() || !new SourceLog(servers, server).isOn()) {
            return;
        }
        BinaryLog log;
        try (Connection primary = servers.connect(server)) {

            log = Flavor.of(primary).binaryLog(primary);
            taken.add(new Sample(System.nanoTime(), Flavor.of(primary).loggedPosition(primary, log)));
        }
        Sample due = null;
        while (!taken.isEmpty() && System.nanoTime() - taken.getFirst().nanos() >= limit.toNanos()) {
            due = taken.removeFirst();
        }
        if (due != null) {
            taken.addFirst(due);
            for (Endpoint replica : replicas) {
                if (lacks(replica, log, due.position())) {
                    behind = Optional.of("replica " + replica.address() + " of server " + server + " to catch up");
                }
            }
        }
    }

    private boolean lacks(Endpoint replica, BinaryLog log, LogPosition due) {
        Long failed = failedNanos.get(replica);
        if (failed != null && System.nanoTime() - failed < RECONNECT_NANOS) {
            return false;
        }
        try {
            Connection connection = connections.get(replica);
            if (connection == null) {
                connection = DriverManager.getConnection(replica.url(), replica.properties());
                connections.put(replica, connection);
            }
            Flavor flavor = Flavor.of(connection);
            return !flavor.appliedPosition(connection, log).covers(due)
                    && !flavor.channels(connection).isEmpty();
        } catch (SQLException e) {
            LOG.warn("The copy does not wait for replica {}: {}", replica.address(), e.getMessage());
            failedNanos.put(replica, System.nanoTime());
            disconnect(replica);
            return false;
        }
    }

    private void disconnect(Endpoint replica) {
        Connection connection = connections.remove(replica);
        try {
            if (connection != null) {
                connection.close();
            }
        } catch (SQLException e) {
            LOG.debug("Cannot close the connection to {}", replica.address(), e);
        }
    }

    @Override
    public void close() {
        connections.keySet().forEach(this::disconnect);
    }
}
