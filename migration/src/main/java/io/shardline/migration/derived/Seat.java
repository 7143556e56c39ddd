package io.shardline.migration.derived;

import com.google.common.hash.Hashing;
import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.ServerPools;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The right to maintain a database's derived tables: a user lock on one server, which goes with its connection. So a
 * proxy that dies loses it at once, and a frozen one when that connection has been idle for too long.
 */
final class Seat implements AutoCloseable {
    static final Duration LAPSE = Duration.ofSeconds(10);

    private final Connection connection;
    private final String lock;

    Seat(Connection connection, String database) {
        this.connection = connection;
        this.lock = lockOf(database);
    }

    /** A lock's name has at most 64 characters. */
    private static String lockOf(String database) {
        return "shardline:maintainer:" + Hashing.murmur3_128().hashString(database, StandardCharsets.UTF_8);
    }

    static boolean isTaken(Jdbc server, String database) throws SQLException {
        return server.number("SELECT IS_USED_LOCK(?)", lockOf(database)) != 0;
    }

    /** Waits up to a second. */
    boolean take() throws SQLException {
        Jdbc jdbc = new Jdbc(connection);
        connection.setNetworkTimeout(Runnable::run, (int) LAPSE.toMillis());
        jdbc.execute("SET SESSION wait_timeout = " + LAPSE.toSeconds());
        confirm();
        return jdbc.number("SELECT GET_LOCK(?, 1)", lock) == 1;
    }

    /** Throws unless it was still held at some moment during the call. */
    void confirm() throws SQLException {
        if (with(held -> new Jdbc(held).isReadOnly())) {
            throw new SQLException("the server of the default shard is read-only");
        }
    }

    /** What is written here cannot come after a successor's writes. */
    synchronized <T> T with(ServerPools.Work<T> work) throws SQLException {
        return work.run(connection);
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
