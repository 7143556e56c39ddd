package io.shardline.migration.verify;

import io.shardline.catalog.Jdbc;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.ServerPools;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs queries, no more than a given number at once, and streams their rows. */
final class Reads {
    private static final Logger LOG = LoggerFactory.getLogger(Reads.class);
    private static final int FETCH = 256;
    private static final int ATTEMPTS = 6;
    private static final long FIRST_PAUSE_MILLIS = 100;

    /** Too many connections, shutdown, a lock wait, a deadlock, a killed query, a rebuilt table, a killed connection. */
    private static final Set<Integer> PASSING = Set.of(1040, 1053, 1205, 1213, 1317, 1412, 1927);

    interface Handler {
        void handle(ResultSet row) throws SQLException;
    }

    interface Attempt<T> {
        T run() throws SQLException, InterruptedException;
    }

    private final ServerPools servers;
    private final int width;
    private final Semaphore running;
    private final LongAdder scanned = new LongAdder();

    Reads(ServerPools servers, int width) {
        this.servers = servers;
        this.width = width;
        this.running = new Semaphore(width, true);
    }

    ServerPools servers() {
        return servers;
    }

    /** Counts the source rows that have been checksummed. */
    LongAdder scanned() {
        return scanned;
    }

    int width() {
        return width;
    }

    void each(Part part, String select, String clauses, Handler handler) throws SQLException, InterruptedException {
        running.acquire();
        try (Connection connection = servers.connect(part.server());
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(FETCH);
            try (ResultSet rows = statement.executeQuery("SELECT " + select + " FROM " + part.sql() + " " + clauses)) {
                while (rows.next()) {
                    handler.handle(rows);
                }
            }
        } catch (SQLException e) {
            throw located(part, e);
        } finally {
            running.release();
        }
    }

    private SQLException located(Part part, SQLException cause) {
        SQLException failure = new SQLException(
                "cannot read " + part + ": " + reason(cause), cause.getSQLState(), cause.getErrorCode(), cause);
        if (isLost(cause)) {
            try {
                servers.relocate(part.server());
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
        }
        return failure;
    }

    /** The server's words, without the driver's connection number. */
    static String reason(SQLException e) {
        return String.valueOf(e.getMessage()).replaceFirst("\\(conn=\\d+\\) ", "");
    }

    /** For a query with few rows. */
    <T> List<T> list(Part part, String select, String clauses, Jdbc.RowReader<T> reader)
            throws SQLException, InterruptedException {
        return retrying(() -> {
            List<T> values = new ArrayList<>();
            each(part, select, clauses, row -> values.add(reader.read(row)));
            return values;
        });
    }

    long count(List<Part> parts, String condition) throws SQLException, InterruptedException {
        LongAdder count = new LongAdder();
        Parallel.each(
                parts,
                width,
                part -> count.add(list(part, "COUNT(*)", "WHERE " + condition, row -> row.getLong(1))
                        .get(0)));
        return count.sum();
    }

    /** The rows according to the server's statistics. */
    long estimate(Dataset dataset) throws SQLException, InterruptedException {
        long rows = 0;
        for (Part part : dataset.distinctParts()) {
            rows += retrying(() -> servers.with(part.server(), part::estimatedRows));
        }
        return rows;
    }

    /** Repeats work that failed for a reason that may pass. It must start afresh each time. */
    static <T> T retrying(Attempt<T> work) throws SQLException, InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.run();
            } catch (SQLException e) {
                if (attempt == ATTEMPTS || !(isLost(e) || PASSING.contains(e.getErrorCode()))) {
                    throw e;
                }
                LOG.warn("Trying again: {}", e.getMessage());
                Thread.sleep(FIRST_PAUSE_MILLIS << attempt);
            }
        }
    }

    private static boolean isLost(SQLException e) {
        return e instanceof SQLTransientConnectionException
                || e instanceof SQLNonTransientConnectionException
                || String.valueOf(e.getSQLState()).startsWith("08");
    }
}
