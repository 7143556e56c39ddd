package io.shardline.migration.derived;

import io.shardline.catalog.quality.Measure;
import io.shardline.config.QualityCheck;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.term.ValueKind;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a table's quality checks. Its statements are streaming merges, so they gather nothing at any size. */
final class Census {
    private final Clients clients;
    private final LogicalTable table;
    private final Instant begun = Instant.now();
    private final Map<String, Long> nulls = new HashMap<>();
    private long rows;

    private Census(Clients clients, LogicalTable table) {
        this.clients = clients;
        this.table = table;
    }

    /** Counts the rows, and the NULLs that these checks ask for, in one pass. */
    static Census take(Clients clients, LogicalTable table, List<QualityCheck> checks) throws SQLException {
        Census census = new Census(clients, table);
        List<String> columns = checks.stream()
                .filter(check -> check.kind() == QualityCheck.Kind.NULL_RATE)
                .map(check -> check.columns().get(0))
                .toList();
        String counts = columns.stream()
                .map(column -> ", COUNT(" + SqlText.quoteName(column) + ")")
                .collect(Collectors.joining());
        clients.query(census.select("COUNT(*)" + counts), result -> {
            result.next();
            census.rows = result.getLong(1);
            for (int index = 0; index < columns.size(); index++) {
                census.nulls.put(columns.get(index), census.rows - result.getLong(index + 2));
            }
        });
        return census;
    }

    /** @param last what the same check counted before, if it ever has */
    Measure measure(QualityCheck check, @Nullable Measure last) throws SQLException {
        long found = switch (check.kind()) {
            case ROW_SWING -> last == null ? 0 : rows - last.rows();
            case NULL_RATE -> Objects.requireNonNull(nulls.get(check.columns().get(0)));
            case DUPLICATES -> repeats(check.columns());
        };
        return new Measure(begun, rows, found);
    }

    /**
     * The rows beyond the first of each key. As in a unique index, a key with a NULL repeats none. The groups are added up
     * here, since an outer query would gather them. SQL_BIG_RESULT has the servers sort, which for so many groups is
     * many times faster than a temporary table.
     */
    private long repeats(List<String> key) throws SQLException {
        List<String> columns = key.stream().map(SqlText::quoteName).toList();
        String groups = Stream.concat(
                        key.stream()
                                .filter(this::isLong)
                                .map(column -> "SHA2(WEIGHT_STRING(RTRIM(" + SqlText.quoteName(column) + ")), 256)"),
                        columns.stream())
                .collect(Collectors.joining(", "));
        AtomicLong repeats = new AtomicLong();
        clients.query(
                select("SQL_BIG_RESULT COUNT(*)") + " WHERE " + String.join(" IS NOT NULL AND ", columns)
                        + " IS NOT NULL GROUP BY " + groups + " HAVING COUNT(*) > 1",
                counts -> {
                    while (counts.next()) {
                        repeats.addAndGet(counts.getLong(1) - 1);
                    }
                });
        return repeats.get();
    }

    /** A server that groups by sorting tells such values apart only by their start, so a digest of all goes before them. */
    private boolean isLong(String name) {
        TableSchema schema = table.schema();
        ColumnSchema column = schema == null ? null : schema.column(name);
        return column != null && ValueKind.isLongString(column);
    }

    /** Spares the primaries, unless the table says how it is to be read. */
    private String select(String items) {
        return (table.rule().reads() == null ? "/* shardline: reads=eventual */ " : "") + "SELECT " + items + " FROM "
                + SqlText.quoteName(table.name());
    }
}
