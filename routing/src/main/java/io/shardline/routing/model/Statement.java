package io.shardline.routing.model;

import java.util.List;

/** A statement that the query planner routes. */
public sealed interface Statement {
    /** The rows that it returns, changes or inserts. */
    Query query();

    /** A query, or a DO, whose expressions stand as a query's items. */
    record Read(Query query) implements Statement {}

    /** @param query its tables and conditions; the assigned columns and their values are its items */
    record Update(Query.Select query, List<Assignment> assignments) implements Statement {}

    /** @param targets the names listed for deletion, or none in the form with a single table */
    record Delete(Query.Select query, List<From.Table> targets) implements Statement {}

    /**
     * INSERT or REPLACE whose rows come from a query, or whose values have subqueries.
     *
     * @param columns empty if the statement lists none
     * @param query for VALUES and SET, a block without tables whose items are the values, or several rows
     * @param aligned whether the query is one block whose results are the columns' values, in order
     * @param onDuplicate the assignments of ON DUPLICATE KEY UPDATE
     */
    record Insert(From.Table target, List<String> columns, Query query, boolean aligned, List<Assignment> onDuplicate)
            implements Statement {}

    record Assignment(Expression.Column column, Expression value) {}
}
