package io.shardline.routing.term;

import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import org.jspecify.annotations.Nullable;

/**
 * A value of the SELECT block with its names resolved, so that its SQL means the same in the select list as it did
 * where it was written.
 *
 * @param label its text with {@code ?} for each literal, since a plan outlives the statement that it was made from
 * @param expression null for a column that a {@code *} stands for
 * @param column set if it is nothing but a column of the FROM clause
 * @param position its place in the result, from 0, or {@link #UNSELECTED}
 */
public record Term(
        Fragment sql,
        String label,
        @Nullable Expression expression,
        @Nullable SourceColumn column,
        int position) {
    public static final int UNSELECTED = -1;

    public boolean isConstant() {
        return expression instanceof Expression.Constant;
    }

    /** The same value, for a statement with another select list. */
    public Term unselected() {
        return new Term(sql, label, expression, column, UNSELECTED);
    }

    /** An element of ORDER BY or GROUP BY. */
    public record Key(Term term, boolean descending) {}
}
