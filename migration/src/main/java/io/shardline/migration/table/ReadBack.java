package io.shardline.migration.table;

import com.google.common.collect.Lists;
import io.shardline.catalog.Jdbc;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a target holds the rows that were written to it, also in the stored columns that it generates. */
final class ReadBack {
    private static final String STORED_GENERATED = "SELECT column_name FROM information_schema.columns"
            + " WHERE table_schema = ? AND table_name = ? AND extra LIKE '%STORED GENERATED%'";

    private final ServerPools servers;
    private final Dataset target;
    private final TableSchema source;
    private final Columns given;
    private final Columns key;
    private final int[] keyIndexes;
    private final boolean generates;
    private volatile @Nullable List<String> storedGenerated;

    /** A range is read faster than a list of its keys, unless it has many rows of other sources. */
    private volatile boolean rangesPay;

    /** @param given the columns of the rows that it is given, which are those of the source */
    ReadBack(ServerPools servers, Dataset target, TableSchema source, Columns given) {
        this.servers = servers;
        this.target = target;
        this.source = source;
        this.given = given;
        this.key = Columns.of(source, target.key().map(Columns::names).orElse(List.of()));
        this.keyIndexes = given.indexesOf(key.names());
        this.generates = target.schema().columns().stream().anyMatch(ColumnSchema::generated);
        this.rangesPay = target.index() == null;
    }

    /**
     * The rows that the part does not hold byte for byte.
     *
     * @param rows neighbours in the order of the source's key
     */
    List<Row> absent(Part part, List<Row> rows) throws SQLException {
        try (Connection connection = servers.connectBriefly(part.server())) {
            List<Row> absent = absent(connection, part, rows, target.stored().names(), rangesPay);
            Set<Row> others = new HashSet<>(absent);
            requireGenerated(
                    connection,
                    part,
                    others.isEmpty()
                            ? rows
                            : rows.stream().filter(row -> !others.contains(row)).toList());
            return absent;
        }
    }

    /** Sessions here are in UTC, so a column that its writer's time zone went into comes out changed. */
    void requireGenerated(Connection connection, Part part, List<Row> rows) throws SQLException {
        if (!generates || rows.isEmpty()) {
            return;
        }
        List<String> names = storedGenerated;
        if (names == null) {
            names = new Jdbc(connection).list(STORED_GENERATED, row -> row.getString(1), part.schema(), part.table());
            storedGenerated = names;
        }
        List<Row> changed = names.isEmpty() ? List.of() : absent(connection, part, rows, names, false);
        if (!changed.isEmpty()) {
            throw new UnfitDataException("a stored generated column of " + target + " (" + String.join(", ", names)
                    + ") would change in the row with "
                    + key.show(changed.get(0).project(keyIndexes))
                    + ", as one that depends on the time zone does; make it VIRTUAL, or an ordinary column");
        }
    }

    private List<Row> absent(Connection connection, Part part, List<Row> rows, List<String> names, boolean byRange)
            throws SQLException {
        Columns compared = Columns.of(
                source, Stream.concat(key.names().stream(), names.stream()).toList());
        int[] indexes = given.indexesOf(compared.names());
        RowReader reader = new RowReader(servers, target, compared);
        List<Row> open = Lists.transform(rows, row -> row.project(indexes));
        if (byRange) {
            KeyRange range = new KeyRange(
                    rows.get(0).project(keyIndexes), rows.get(rows.size() - 1).project(keyIndexes));
            int limit = rows.size() + rows.size() / 2 + Transfer.KEYS_PER_STATEMENT / 10;
            RowReader.Batch batch = reader.read(connection, part, "WHERE " + range.condition(key) + " LIMIT " + limit);
            if (batch.rows().size() == limit) {
                rangesPay = false;
            }
            open = batch.lacking(open);
        }
        Set<Row> absent = new HashSet<>(reader.absent(connection, part, key, open));
        return absent.isEmpty()
                ? List.of()
                : rows.stream()
                        .filter(row -> absent.contains(row.project(indexes)))
                        .toList();
    }
}
