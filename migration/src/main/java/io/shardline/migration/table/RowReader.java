package io.shardline.migration.table;

import com.google.common.collect.Lists;
import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reads some columns from the parts of a dataset, without locks, and never much more than 4 MB at a time. */
public final class RowReader {
    public static final long BUDGET = 4 << 20;

    private static final int FIRST_BATCH = 256;
    private static final int FIRST_LARGE_BATCH = 8;
    private static final int NARROW_FETCH = 128;

    /** It is not complete if its rows filled the budget, and more were left unread */
    public record Batch(List<Row> rows, long bytes, boolean complete) {
        /** Those of the expected rows that are not among its own. */
        List<Row> lacking(List<Row> expected) {
            Set<Row> held = new HashSet<>(rows);
            return expected.stream().filter(row -> !held.contains(row)).toList();
        }
    }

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
        return underPresentName(part, table -> query(connection, table, clauses));
    }

    interface Query<T> {
        T on(Part table) throws SQLException;
    }

    /** A cutover can rename a part, and rename it back, at any time. */
    <T> T underPresentName(Part part, Query<T> query) throws SQLException {
        boolean wasFenced = fenced.contains(part);
        try {
            return query.on(wasFenced ? dataset.fenced(part) : part);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e) || dataset.fenced(part).equals(part)) {
                throw e;
            }
            T result = query.on(wasFenced ? part : dataset.fenced(part));
            if (wasFenced) {
                fenced.remove(part);
            } else {
                fenced.add(part);
            }
            return result;
        }
    }

    /** Those of these rows that the part does not hold byte for byte. They are looked for by these of their columns. */
    List<Row> absent(Connection connection, Part part, Columns key, List<Row> expected) throws SQLException {
        int[] keyIndexes = columns.indexesOf(key.names());
        List<Row> absent = new ArrayList<>();
        for (List<Row> some : Lists.partition(expected, Transfer.KEYS_PER_STATEMENT)) {
            Batch batch = read(
                    connection, part, "WHERE " + key.matching(Lists.transform(some, row -> row.project(keyIndexes))));
            if (batch.complete() || some.size() == 1) {
                absent.addAll(batch.lacking(some));
            } else {
                for (List<Row> half : Lists.partition(some, (some.size() + 1) / 2)) {
                    absent.addAll(absent(connection, part, key, half));
                }
            }
        }
        return absent;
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
