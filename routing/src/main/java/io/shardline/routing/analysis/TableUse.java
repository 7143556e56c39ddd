package io.shardline.routing.analysis;

import io.shardline.routing.model.From;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.Objects;

/**
 * One mention of a logical table in a statement.
 *
 * @param number its place among the statement's tables
 */
record TableUse(int number, From.Table syntax, LogicalTable table, Source source) {
    /** For a sharded table. */
    Placement placement() {
        return Objects.requireNonNull(table.placement());
    }

    /** The columns that place a sharded table's rows. */
    List<SourceColumn> keyColumns() {
        return placement().columns().stream()
                .map(key -> Objects.requireNonNull(source.columns().only(key.name())))
                .toList();
    }
}
