package io.shardline.routing.analysis;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Operator;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.ColumnSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that is true of every row that passes a WHERE or ON clause. Apart from {@link IsNull}, a condition is
 * false when a column in it is NULL, which is what makes it safe to apply on the far side of an outer join.
 */
sealed interface Condition {
    record Equal(SourceColumn left, SourceColumn right) implements Condition {}

    record Compared(SourceColumn column, Operator operator, Span constant) implements Condition {
        boolean equatesLikeLiteral(Tokens tokens) {
            ColumnSchema schema = column.schema();
            TokenKind kind = tokens.kind(constant.from());
            return operator == Operator.EQUAL
                    && constant.length() == 1
                    && schema != null
                    && (kind == TokenKind.INTEGER
                            ? SourceColumn.INTEGERS.contains(schema.dataType())
                            : kind == TokenKind.STRING && schema.isString());
        }

        /** Whether it leaves the column one value. A number equals many strings: 7, '7' and '007'. */
        boolean leavesOneValue(Tokens tokens) {
            ColumnSchema schema = column.schema();
            TokenKind kind = tokens.kind(constant.to() - 1);
            if (operator != Operator.EQUAL || schema == null || kind == TokenKind.USER_VARIABLE) {
                return false;
            }
            boolean string = schema.collation() != null || schema.dataType().contains("binary");
            return string ? kind == TokenKind.STRING || kind == TokenKind.PARAMETER : kind != TokenKind.DOUBLE;
        }
    }

    record Timed(SourceColumn column, Operator operator, ClockValue value) implements Condition {}

    record Between(SourceColumn column, Span low, Span high) implements Condition {}

    record IsNull(SourceColumn column) implements Condition {}

    /** {@code column IN (constants)}. */
    record Listed(SourceColumn column, Span list) implements Condition {}

    /** {@code (a, b) IN (rows of constants)}; an operand that is not a column is null. */
    record RowListed(List<@Nullable SourceColumn> columns, Span list) implements Condition {}

    /** A comparison with constants that holds for {@code DATE(column)} in place of its column. */
    record OfDate(Condition comparison) implements Condition {}

    /** All the conditions of at least one branch hold. */
    record Either(List<List<Condition>> branches) implements Condition {}

    /** Whatever holds for all rows of a derived table. It is known only once the whole statement is bound. */
    record RowOf(Source source) implements Condition {}
}
