package io.shardline.routing.gather;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.rewrite.Edit;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.stage.Literals;
import org.jspecify.annotations.Nullable;

/**
 * An operand of a condition that is an uncorrelated subquery, or is computed from such subqueries alone. If its result
 * can be written as literals that compare as it does, the statement is routed again with those, and may then prune or
 * merge.
 *
 * @param condition a comparison, BETWEEN or IN
 * @param limit that of the query, which has too many rows if it reaches it
 * @param staged the input that the query is too, if it is one
 * @param compared the column that it is compared with, if that is one whose type is known
 * @param selected the column that the query selects, if it is nothing more
 * @param digits where the rows have the value with the digits that its scale hides; 0 if those do not matter
 */
record SubqueryValue(
        Expression condition,
        Span operand,
        Sql query,
        long limit,
        @Nullable BlockInput staged,
        @Nullable SourceColumn compared,
        @Nullable SourceColumn selected,
        int digits) {

    /** The edit that puts its result in its place; null if it must stay a subquery. */
    @Nullable
    Edit edit(StoredRows rows, Dialect dialect) {
        ColumnDefinition column = rows.columns().get(0);
        boolean in = condition instanceof Expression.In;
        if (rows.count() == limit || (!in && rows.count() > 1) || !comparesAlike(column)) {
            return null;
        }
        int position = column.type() == ColumnType.NEWDECIMAL ? digits : 0;
        Keys keys = Keys.collect(rows, position, Literals.of(rows.columns().get(position), dialect), true);
        if (keys == null) {
            return null;
        }
        if (keys.size() > 0 || !(condition instanceof Expression.In empty)) {
            return Edit.Text.of(operand, keys.size() > 0 ? keys.list() : "(NULL)", dialect);
        }
        return compared == null
                ? Edit.Text.of(operand, "(SELECT NULL FROM DUAL WHERE FALSE)", dialect)
                : Edit.Text.of(condition.span(), empty.negated() ? " TRUE " : " FALSE ", dialect);
    }

    /** A server converts a literal to the type of a column that it is compared with, and a subquery not always. */
    private boolean comparesAlike(ColumnDefinition result) {
        ColumnSchema type = compared == null ? null : compared.comparedAs();
        if (Keys.isExactNumber(result)
                || (result.type() == ColumnType.DOUBLE && result.decimals() >= ColumnDefinition.FLOATING_DECIMALS)) {
            return type == null || Keys.isInteger(type) || type.columnType().matches("decimal.*|float|double");
        }
        if (result.type() == ColumnType.DATE || result.type() == ColumnType.DATETIME) {
            return type == null ? !(condition instanceof Expression.In) : type.isTemporal();
        }
        return compared != null
                && type != null
                && selected != null
                && Keys.canPass(type)
                && selected.comparesLike(compared);
    }
}
