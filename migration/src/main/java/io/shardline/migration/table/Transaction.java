package io.shardline.migration.table;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A transaction on a pooled connection. Closing it undoes what was not committed. */
public final class Transaction implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Transaction.class);
    private static final int DEADLOCK = 1213;
    private static final int ATTEMPTS = 20;

    public interface Body<T> {
        T run(Transaction transaction) throws SQLException;
    }

    private final Connection connection;
    private boolean committed;
    private boolean lenient;

    private Transaction(Connection connection) {
        this.connection = connection;
    }

    static Transaction begin(ServerPools servers, String server) throws SQLException {
        return open(servers, server, List.of("START TRANSACTION"));
    }

    static Transaction snapshot(ServerPools servers, String server) throws SQLException {
        return open(
                servers,
                server,
                List.of(
                        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY"));
    }

    private static Transaction open(ServerPools servers, String server, List<String> start) throws SQLException {
        Transaction transaction = new Transaction(servers.connectBriefly(server));
        try {
            transaction.execute(start);
            return transaction;
        } catch (SQLException e) {
            transaction.close();
            throw e;
        }
    }

    /** Runs the body again if it loses a deadlock, as parallel writers of one unique index do. */
    public static <T> T run(ServerPools servers, String server, Body<T> body) throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try (Transaction transaction = begin(servers, server)) {
                T result = body.run(transaction);
                transaction.commit();
                return result;
            } catch (SQLException e) {
                if (attempt == ATTEMPTS || e.getErrorCode() != DEADLOCK) {
                    throw e;
                }
            }
        }
    }

    Connection connection() {
        return connection;
    }

    /** Gives the number of rows that they changed. */
    public long execute(List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            long changed = 0;
            for (String sql : statements) {
                lenient |= sql.equals(ServerPools.LENIENT);
                changed += statement.executeLargeUpdate(sql);
            }
            return changed;
        }
    }

    /** The row of a query that gives exactly one. */
    Row one(Columns columns, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            result.next();
            return columns.read(result);
        }
    }

    /** A writer that has been told to stop must not overwrite the work of the one that follows it. */
    void commit() throws SQLException {
        if (Thread.currentThread().isInterrupted()) {
            throw new SQLException("interrupted");
        }
        execute(List.of("COMMIT"));
        committed = true;
    }

    @Override
    public void close() {
        try (connection) {
            if (!committed) {
                execute(lenient ? List.of("ROLLBACK", ServerPools.STRICT) : List.of("ROLLBACK"));
            }
        } catch (SQLException e) {
            LOG.debug("Cannot roll back; the server does when the connection ends", e);
        }
    }
}
