package io.shardline.routing.analysis;

import io.shardline.routing.model.From;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One mention of a logical table in a statement.
 *
 * @param number its place among the statement's tables
 */
public record TableUse(int number, From.Table syntax, LogicalTable table, Source source) {
    /** For a sharded table. */
    public Placement placement() {
        return Objects.requireNonNull(table.placement());
    }

    public TableSchema schema() {
        return Objects.requireNonNull(table.schema());
    }

    /** The columns that place a sharded table's rows. */
    public List<SourceColumn> keyColumns() {
        return columns(placement().columns().stream().map(KeyColumn::name).toList());
    }

    /** Columns that the table is known to have. */
    public List<SourceColumn> columns(List<String> names) {
        return names.stream()
                .map(name -> Objects.requireNonNull(source.columns().only(name)))
                .toList();
    }

    /** The unique keys that tell apart all rows of one physical table: whole columns that cannot be NULL. */
    List<List<SourceColumn>> rowKeys() {
        return schema().uniqueKeys().stream()
                .filter(key ->
                        key.stream().map(schema()::column).allMatch(column -> column != null && !column.nullable()))
                .map(this::columns)
                .toList();
    }

    /** Each mention has a source of its own, so the names need no comparing. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableUse that && source.equals(that.source);
    }

    @Override
    public int hashCode() {
        return number;
    }
}
