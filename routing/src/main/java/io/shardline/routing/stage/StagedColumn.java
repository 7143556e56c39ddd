package io.shardline.routing.stage;

import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import org.jspecify.annotations.Nullable;

/**
 * A column of gathered rows.
 *
 * @param origin what metadata shows for it; null for the value of an expression
 * @param invisible whether {@code *} skips it
 */
public record StagedColumn(
        String name, ValueType type, @Nullable Origin origin, boolean invisible) {
    /** The alias is null if the staged table is read under the one that the client gave the logical table. */
    public record Origin(
            String database, String table, @Nullable String alias, String column) {}

    /** A table's column under its own name. Fetch it by {@code type().fetch(...)}. */
    public static StagedColumn of(LogicalTable table, ColumnSchema column) {
        return new StagedColumn(
                column.name(),
                ValueType.of(column),
                new Origin(table.database(), table.name(), null, column.name()),
                column.invisible());
    }

    public static StagedColumn computed(String name, ValueType type) {
        return new StagedColumn(name, type, null, false);
    }
}
