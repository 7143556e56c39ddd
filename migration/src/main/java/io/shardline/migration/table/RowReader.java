package io.shardline.migration.table;

import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reads some columns from the parts of a dataset, without locks, and never much more than 4 MB at a time. */
public final class RowReader {
    static final long BUDGET = 4 << 20;

    private static final int FIRST_BATCH = 256;
    private static final int FIRST_LARGE_BATCH = 8;
    private static final int NARROW_FETCH = 128;

    /** It is not complete if its rows filled the budget, and more were left unread */
    public record Batch(List<Row> rows, long bytes, boolean complete) {}

    private final ServerPools servers;
    private final Dataset dataset;
    private final Columns columns;
    private final int fetchSize;
    private final Set<Part> fenced = ConcurrentHashMap.newKeySet();
    private volatile int fitting;

    public RowReader(ServerPools servers, Dataset dataset, Columns columns) {
        this.servers = servers;
        this.dataset = dataset;
        this.columns = columns;
        boolean large = columns.list().stream().anyMatch(Column::isLarge);
        this.fetchSize = large ? 1 : NARROW_FETCH;
        this.fitting = large ? FIRST_LARGE_BATCH : FIRST_BATCH;
    }

    /** How many rows to ask for, judging by those last read, so that they fit the budget. */
    public int fitting() {
        return fitting;
    }

    /** The clauses are all that follows the table's name, such as {@code WHERE ... ORDER BY ... LIMIT ...} */
    public Batch read(Part part, String clauses) throws SQLException {
        try (Connection connection = servers.connectBriefly(part.server())) {
            return read(connection, part, clauses);
        }
    }

    Batch read(Connection connection, Part part, String clauses) throws SQLException {
        boolean wasFenced = fenced.contains(part);
        try {
            return query(connection, wasFenced ? dataset.fenced(part) : part, clauses);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e) || dataset.fenced(part).equals(part)) {
                throw e;
            }
            Batch batch = query(connection, wasFenced ? part : dataset.fenced(part), clauses);
            if (wasFenced) {
                fenced.remove(part);
            } else {
                fenced.add(part);
            }
            return batch;
        }
    }

    private Batch query(Connection connection, Part table, String clauses) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(fetchSize);
            try (ResultSet result =
                    statement.executeQuery("SELECT " + columns.selectList() + " FROM " + table.sql() + " " + clauses)) {
                List<Row> rows = new ArrayList<>();
                long bytes = 0;
                boolean more = result.next();
                for (; more && bytes < BUDGET; more = result.next()) {
                    Row row = columns.read(result);
                    rows.add(row);
                    bytes += row.bytes();
                }
                if (!rows.isEmpty()) {
                    // Half the budget leaves room for rows that are wider than these.
                    fitting = (int) Math.max(1, BUDGET / 2 * rows.size() / bytes);
                }
                return new Batch(rows, bytes, !more);
            }
        }
    }
}
