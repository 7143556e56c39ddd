package io.shardline.routing.analysis;

import com.google.common.collect.Lists;
import io.shardline.routing.index.Entries;
import io.shardline.routing.index.IndexedColumns;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A sharded table whose rows a statement locks first, and then writes by their key.
 *
 * @param number see {@link TableUse#number}
 * @param qualifier its name in the statement
 * @param columns those that are read of each row: the key, the placing columns and all that its indexes hold
 * @param optional whether the statement can match without a row of it, by an outer join
 * @param driven whether its physical table is the driving table's
 */
public record KeyedTable(
        LogicalTable table,
        int number,
        String qualifier,
        List<String> key,
        IndexedColumns columns,
        boolean optional,
        boolean driven) {

    /** Null if the table has no row key that the statement leaves as it is. */
    static @Nullable KeyedTable of(TableUse use, Predicate<SourceColumn> changes, boolean driven) {
        for (List<SourceColumn> key : use.rowKeys()) {
            if (key.stream().noneMatch(changes) && key.stream().allMatch(KeyedTable::isExact)) {
                Set<ColumnSchema> read = new LinkedHashSet<>();
                key.forEach(column -> read.add(Objects.requireNonNull(column.schema())));
                use.keyColumns().forEach(column -> read.add(Objects.requireNonNull(column.schema())));
                read.addAll(IndexedColumns.of(use.table()).columns());
                return new KeyedTable(
                        use.table(),
                        use.number(),
                        use.source().name(),
                        key.stream().map(SourceColumn::name).toList(),
                        new IndexedColumns(List.copyOf(read)),
                        use.source().nullExtended(),
                        driven);
            }
        }
        return null;
    }

    private static boolean isExact(SourceColumn column) {
        return IndexedColumns.supports(Objects.requireNonNull(column.schema()));
    }

    /**
     * The distinct rows of this table in a result, by physical table.
     *
     * @param offset where its {@link #columns} begin
     */
    public Map<Integer, List<RowImage>> rowsIn(List<List<byte @Nullable []>> result, int offset, Dialect dialect) {
        Placement placement = Objects.requireNonNull(table.placement());
        Map<Integer, List<RowImage>> rows = new TreeMap<>();
        Set<String> seen = new HashSet<>();
        for (List<byte @Nullable []> fields : result) {
            RowImage row = columns.read(fields.subList(offset, fields.size()));
            if (!(row.value(key.get(0)) instanceof Literal.Null)) {
                int physical = placement.tableOf(row.keys(placement, dialect));
                if (seen.add(physical + keyOf(row))) {
                    rows.computeIfAbsent(physical, unused -> new ArrayList<>()).add(row);
                }
            }
        }
        return rows;
    }

    private String keyOf(RowImage row) {
        return key.stream().map(column -> row.value(column).sql()).collect(Collectors.joining(", ", "(", ")"));
    }

    /** A condition that passes only these rows of the table, and the absence of a row. */
    public String only(List<RowImage> rows, boolean qualified) {
        String prefix = qualified ? SqlText.quoteName(qualifier) + "." : "";
        List<String> names =
                key.stream().map(column -> prefix + SqlText.quoteName(column)).toList();
        // With FALSE a server would not plan the statement, and so not judge it under sql_safe_updates.
        String listed = rows.isEmpty()
                ? names.get(0) + " <> " + names.get(0)
                : rows.stream()
                        .map(this::keyOf)
                        .collect(Collectors.joining(", ", "(" + String.join(", ", names) + ") IN (", ")"));
        return optional ? "(" + listed + " OR " + names.get(0) + " IS NULL)" : "(" + listed + ")";
    }

    /** Queries for what has become of some rows. Their result is read by {@link #rowsIn}. */
    public List<ShardStatement> readAgain(Map<Integer, List<RowImage>> rows, Dialect dialect) {
        List<ShardStatement> statements = new ArrayList<>();
        rows.forEach((index, all) -> {
            PhysicalTable physical = table.physicalTables().get(index);
            for (List<RowImage> some : Lists.partition(all, Entries.VALUES_PER_CONDITION)) {
                String sql = Entries.query(
                        columns.selectList(null), Entries.nameOf(physical), IndexedColumns.matching(key, some), true);
                statements.add(Entries.statement(physical, sql, ShardStatement.NO_KEY, dialect));
            }
        });
        return statements;
    }
}
