package io.shardline.migration.copy;

import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A flow's checkpoint, which every target server stores after the rows that it covers. A server that loses its latest
 * commits, in a crash or a promotion, loses the checkpoints that came after them too, so the oldest one counts.
 */
public final class Checkpoints implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    private static final int SILENCE_MILLIS = 30_000;
    private static final int IDLE_SECONDS = 86_400;
    private static final String TABLE = "CREATE TABLE IF NOT EXISTS _shardline.flows_v1 (id VARCHAR(255) PRIMARY KEY,"
            + " revision BIGINT NOT NULL, checkpoint MEDIUMTEXT NOT NULL)"
            + " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";

    private record Stored(long revision, String text) {}

    private final String flow;

    /** Not pooled: a restart of the server must fail the next write, as rows may have been lost since the last. */
    private final List<Connection> connections = new ArrayList<>();

    private long revision;

    public Checkpoints(String flow) {
        this.flow = flow;
    }

    public static void prepare(ServerPools servers, String server) throws SQLException {
        servers.createOwnTable(server, TABLE);
    }

    /** Empty if no server has one. If only some do, no work counts as done. */
    public Optional<String> open(ServerPools servers, Set<String> names, String nothingDone) throws SQLException {
        List<Stored> stored = new ArrayList<>();
        for (String server : names) {
            Connection connection = servers.dedicated(server);
            connections.add(connection);
            connection.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
            new Jdbc(connection).execute("SET SESSION wait_timeout = " + IDLE_SECONDS);
            stored.addAll(new Jdbc(connection)
                    .list(
                            "SELECT revision, checkpoint FROM _shardline.flows_v1 WHERE id = ?",
                            row -> new Stored(row.getLong(1), row.getString(2)),
                            flow));
        }
        if (stored.isEmpty()) {
            return Optional.empty();
        }
        if (stored.size() < names.size()) {
            stored.add(new Stored(0, nothingDone));
        }
        Stored oldest = Collections.min(stored, Comparator.comparingLong(Stored::revision));
        // No later one may stay, or it would count after the next write has reached only some servers.
        revision = oldest.revision() - 1;
        store(oldest.text());
        return Optional.of(oldest.text());
    }

    public void store(String checkpoint) throws SQLException {
        revision++;
        for (Connection connection : connections) {
            store(connection, flow, revision, checkpoint);
        }
    }

    static int store(Connection connection, String flow, long revision, String checkpoint) throws SQLException {
        return new Jdbc(connection)
                .execute("REPLACE INTO _shardline.flows_v1 VALUES (?, ?, ?)", flow, revision, checkpoint);
    }

    static int delete(Connection connection, String flow) throws SQLException {
        try {
            return new Jdbc(connection).execute("DELETE FROM _shardline.flows_v1 WHERE id = ?", flow);
        } catch (SQLException e) {
            if (Jdbc.isMissingTable(e)) {
                return 0;
            }
            throw e;
        }
    }

    @Override
    public void close() {
        for (Connection connection : connections) {
            try {
                connection.close();
            } catch (SQLException e) {
                LOG.debug("Cannot close a connection of flow {}", flow, e);
            }
        }
    }
}
