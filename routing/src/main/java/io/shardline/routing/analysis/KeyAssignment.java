package io.shardline.routing.analysis;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.rewrite.Execution;

/** {@code SET key = constant}, as an ORM writes when it saves every column. */
public record KeyAssignment(KeyColumn column, Span value) {
    /** Whether it leaves in their place the rows whose key equals a constant. */
    public boolean keeps(Span held, Execution execution) {
        Dialect dialect = execution.tokens().dialect();
        Literal old = execution.literal(held);
        Literal assigned = execution.literal(value);
        Key key = old == null || old instanceof Literal.Null ? null : column.compared(old, dialect);
        return key != null && assigned != null && key.equals(column.stored(assigned, dialect));
    }
}
