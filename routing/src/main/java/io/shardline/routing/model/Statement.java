package io.shardline.routing.model;

import java.util.List;

/** A statement that the query planner routes. */
public sealed interface Statement {
    /** The rows that it returns, changes or inserts. */
    Query query();

    /** A query, or a DO, whose expressions stand as a query's items. */
    record Read(Query query) implements Statement {}

    /** A statement that changes the rows that it selects. */
    sealed interface Change extends Statement {
        Selection selection();
    }

    /**
     * The tokens that select the rows of a {@link Change}.
     *
     * @param where with its keyword; empty, at its place, if there is none
     * @param orderBy likewise
     */
    record Selection(Span tables, Span where, Span orderBy) {}

    /** An UPDATE. The query has its tables and conditions, and as items the assigned columns and their values. */
    record Update(Query.Select query, List<Assignment> assignments, Selection selection) implements Change {}

    /** A DELETE. The targets are the names listed for deletion, or none in the form with a single table. */
    record Delete(Query.Select query, List<From.Table> targets, Selection selection) implements Change {}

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
