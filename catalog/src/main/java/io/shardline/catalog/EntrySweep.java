package io.shardline.catalog;

import io.shardline.config.SplitRule;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Deletes the index entries of a period that is being dropped. No key leads to them, so it walks each table in chunks. */
final class EntrySweep {
    private static final int CHUNK = 5000;

    /** How far one table's sweep has come. */
    private record Walk(LocalDate period, Map<Location, Object> passed, Set<Location> finished) {}

    private final Map<TableName, Walk> walks = new HashMap<>();

    /** Whether none is left. Otherwise the next call goes on from there. */
    boolean advance(LogicalTable table, LocalDate period, Servers servers, Holdings holdings, BooleanSupplier overdue)
            throws SQLException {
        TableName name = TableName.of(table);
        Walk walk = walks.compute(
                name,
                (key, old) -> old != null && old.period().equals(period)
                        ? old
                        : new Walk(period, new HashMap<>(), new HashSet<>()));
        for (GlobalIndex index : table.indexes()) {
            String key = SqlText.quoteName(index.entryColumns().get(0).name());
            for (PhysicalTable entries : index.physicalTables()) {
                Location location = holdings.locate(entries);
                while (holdings.exists(location) && !walk.finished().contains(location)) {
                    deleteChunk(servers.holding(location), location, key, within(table, period), walk);
                    if (overdue.getAsBoolean()) {
                        return false;
                    }
                }
            }
        }
        walks.remove(name);
        return true;
    }

    private static void deleteChunk(Jdbc jdbc, Location entries, String key, String within, Walk walk)
            throws SQLException {
        List<Object> bounds = new ArrayList<>();
        String rest = " FROM " + entries.sql() + " WHERE TRUE";
        Object passed = walk.passed().get(entries);
        if (passed != null) {
            rest += " AND " + key + " > ?";
            bounds.add(passed);
        }
        List<Object> last = jdbc.list(
                "SELECT " + key + rest + " ORDER BY 1 LIMIT 1 OFFSET " + CHUNK,
                row -> row.getObject(1) instanceof byte[] || row.getObject(1) instanceof Number
                        ? row.getObject(1)
                        : row.getString(1),
                bounds.toArray());
        bounds.addAll(last);
        jdbc.execute(
                "DELETE" + rest + (last.isEmpty() ? "" : " AND " + key + " <= ?") + " AND " + within, bounds.toArray());
        if (last.isEmpty()) {
            walk.finished().add(entries);
        } else {
            walk.passed().put(entries, last.get(0));
        }
    }

    private static String within(LogicalTable table, LocalDate period) {
        SplitRule rule = Objects.requireNonNull(table.slices()).rule();
        ColumnSchema column =
                Objects.requireNonNull(Objects.requireNonNull(table.schema()).column(rule.column()));
        String name = SqlText.quoteName(column.name());
        LocalDate next = rule.next(period);
        if (column.dataType().equals("timestamp")) {
            return "UNIX_TIMESTAMP(%1$s) >= %2$s AND UNIX_TIMESTAMP(%1$s) < %3$s"
                    .formatted(
                            name,
                            period.atStartOfDay(rule.zone()).toEpochSecond(),
                            next.atStartOfDay(rule.zone()).toEpochSecond());
        }
        DateTimeFormatter format = column.isString() && !rule.compact()
                ? DateTimeFormatter.ISO_LOCAL_DATE
                : DateTimeFormatter.BASIC_ISO_DATE;
        return "%1$s >= '%2$s' AND %1$s < '%3$s'".formatted(name, period.format(format), next.format(format));
    }
}
