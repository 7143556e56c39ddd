package io.shardline.routing.model;

import java.util.List;

/** A statement that the query planner routes. */
public sealed interface Statement {
    /** A query, or a DO, whose expressions stand as a query's items. */
    record Read(Query query) implements Statement {}

    /** @param rows its tables and conditions; the assigned values are its items */
    record Update(Query.Select rows, List<Assignment> assignments) implements Statement {}

    /** @param targets the names listed for deletion, or none in the form with a single table */
    record Delete(Query.Select rows, List<From.Table> targets) implements Statement {}

    /**
     * INSERT or REPLACE whose rows come from a query, or whose values have subqueries.
     *
     * @param columns empty if the statement lists none
     * @param source for VALUES and SET, a block without tables whose items are all the values
     * @param fromQuery whether the rows come from a query
     * @param onDuplicate the assignments of ON DUPLICATE KEY UPDATE
     */
    record Insert(
            From.Table target, List<String> columns, Query source, boolean fromQuery, List<Assignment> onDuplicate)
            implements Statement {}

    record Assignment(Expression.Column column, Expression value) {}
}
