package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code SET key = constant}, as an ORM writes when it saves every column. It must leave each row's key as it is. */
public record KeyAssignment(LogicalTable table, KeyColumn column, Span value) {
    /** For rows that a condition holds to one constant. */
    void requireSame(Span held, Execution execution) {
        Literal old = execution.literal(held);
        require(old == null ? null : column.compared(old, execution.tokens().dialect()), execution);
    }

    public void requireSame(List<RowImage> rows, Execution execution) {
        rows.forEach(row -> require(
                column.stored(row.value(column.name()), execution.tokens().dialect()), execution));
    }

    private void require(@Nullable Key old, Execution execution) {
        Literal assigned = execution.literal(value);
        if (old == null
                || assigned == null
                || !old.equals(column.stored(assigned, execution.tokens().dialect()))) {
            throw ErrorCode.SHARD_KEY_CHANGE.exception(column.name(), table.name());
        }
    }
}
