package io.shardline.catalog;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shardline.config.Daemons;
import io.shardline.routing.lex.ServerVersion;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Statements with bound parameters on one connection. */
public final class Jdbc {
    private static final Logger LOG = LoggerFactory.getLogger(Jdbc.class);
    private static final Duration CANCEL_AGAIN = Duration.ofMillis(50);
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    private static final int NO_SUCH_THREAD = 1094;
    private static final int NO_SUCH_TABLE = 1146;
    private static final int NO_SUCH_SCHEMA = 1049;

    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface RowHandler {
        void handle(ResultSet row) throws SQLException;
    }

    private final Connection connection;

    public Jdbc(Connection connection) {
        this.connection = connection;
    }

    public static boolean isMissingTable(SQLException e) {
        return e.getErrorCode() == NO_SUCH_TABLE || e.getErrorCode() == NO_SUCH_SCHEMA;
    }

    public static boolean isLockWait(SQLException e) {
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT;
    }

    /** The parameter list of an IN with this many values. */
    static String placeholders(int count) {
        return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
    }

    public ServerVersion version() throws SQLException {
        return ServerVersion.parse(connection.getMetaData().getDatabaseProductVersion());
    }

    /** Newer MariaDB gives the variable as a word, which as a number is always 0. */
    public boolean isReadOnly() throws SQLException {
        return number("SELECT CONCAT(@@global.read_only) NOT IN ('0', 'OFF')") == 1;
    }

    /** Closes another connection of this account, unless it is gone already. */
    public void disconnect(long threadId) throws SQLException {
        try {
            execute("KILL CONNECTION " + threadId);
        } catch (SQLException e) {
            if (e.getErrorCode() != NO_SUCH_THREAD) {
                throw e;
            }
        }
    }

    /** Gives the number of rows that it matched. */
    public int execute(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(sql, parameters)) {
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    /** For text that the server wrote, in which '?' and braces are not the driver's. */
    void executeVerbatim(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    /** Like {@link #executeVerbatim}, for a limit that is finer than the seconds of a server's own. */
    void executeWithin(Duration limit, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            CountDownLatch ended = new CountDownLatch(1);
            Thread watch = Daemons.thread("shardline-limit", () -> {
                // A cancellation that arrives before its statement is lost, so it is repeated.
                for (Duration wait = limit; !Uninterruptibles.awaitUninterruptibly(ended, wait); wait = CANCEL_AGAIN) {
                    try {
                        statement.cancel();
                    } catch (SQLException e) {
                        LOG.debug("Cannot cancel a statement", e);
                    }
                }
            });
            watch.start();
            try {
                statement.execute(sql);
            } finally {
                ended.countDown();
                // A cancellation that is still on its way would hit the next statement.
                Uninterruptibles.joinUninterruptibly(watch);
            }
        }
    }

    void forEach(String sql, RowHandler handler, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(sql, parameters);
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                handler.handle(rows);
            }
        }
    }

    public <T> List<T> list(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
        List<T> values = new ArrayList<>();
        forEach(sql, row -> values.add(reader.read(row)), parameters);
        return values;
    }

    /** Like {@link #list}, for a table that is created on first use. */
    public <T> List<T> listIfExists(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
        try {
            return list(sql, reader, parameters);
        } catch (SQLException e) {
            if (isMissingTable(e)) {
                return List.of();
            }
            throw e;
        }
    }

    /** Like {@link #execute}, but creates the table if it is missing. So it is not for a transaction. */
    public int executeCreating(String createTable, String sql, Object... parameters) throws SQLException {
        try {
            return execute(sql, parameters);
        } catch (SQLException e) {
            if (!isMissingTable(e)) {
                throw e;
            }
            execute(createTable);
            return execute(sql, parameters);
        }
    }

    /** The first column of the first row; 0 for NULL or no row. */
    public long number(String sql, Object... parameters) throws SQLException {
        return list(sql, row -> row.getLong(1), parameters).stream().findFirst().orElse(0L);
    }

    private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
        return statement;
    }
}
