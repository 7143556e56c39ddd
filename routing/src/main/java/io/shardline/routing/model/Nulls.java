package io.shardline.routing.model;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import java.util.List;
import java.util.Set;

/** Tells, for expressions over the columns of one table, what they give when an outer join makes all of those NULL. */
public final class Nulls {
    /** Functions that give NULL if their first argument is. */
    private static final Set<String> STRICT = Functions.words("""
            ABS CAST CEIL CEILING CHAR_LENGTH CONCAT CONVERT DATE DATE_ADD DATE_FORMAT DATE_SUB DATEDIFF DAY DAYOFMONTH
            DAYOFWEEK EXTRACT FLOOR HOUR LCASE LEFT LENGTH LOWER LTRIM MOD MONTH QUARTER RIGHT ROUND RTRIM SUBSTR SUBSTRING
            UCASE UPPER WEEK YEAR""");

    private static final Set<String> MATCHES = Functions.words("LIKE REGEXP RLIKE");

    private Nulls() {}

    /** Whether a condition is then certainly not true. */
    public static boolean rejects(Expression condition, Tokens tokens) {
        if (condition instanceof Expression.And) {
            return condition.children().stream().anyMatch(child -> rejects(child, tokens));
        }
        if (condition instanceof Expression.Or) {
            return condition.children().stream().allMatch(child -> rejects(child, tokens));
        }
        return condition instanceof Expression.IsNull isNull
                ? isNull.negated() && propagates(isNull.operand(), tokens)
                : propagates(condition, tokens);
    }

    /** Whether an expression is then certainly NULL. */
    public static boolean propagates(Expression expression, Tokens tokens) {
        if (expression instanceof Expression.Binary binary) {
            return binary.operator() != Operator.NULL_SAFE_EQUAL
                    && (propagates(binary.left(), tokens) || propagates(binary.right(), tokens));
        }
        boolean byFirstOperand = expression instanceof Expression.Negation
                || expression instanceof Expression.Not
                || expression instanceof Expression.Between
                || (expression instanceof Expression.In in && !(in.set() instanceof Expression.Subquery))
                || (expression instanceof Expression.Call call && STRICT.contains(call.name()))
                || (expression instanceof Expression.Opaque && isMatch(expression.children(), tokens));
        return expression instanceof Expression.Column
                || (byFirstOperand
                        && !expression.children().isEmpty()
                        && propagates(expression.children().get(0), tokens));
    }

    private static boolean isMatch(List<Expression> operands, Tokens tokens) {
        if (operands.size() != 2) {
            return false;
        }
        int after = operands.get(0).span().to();
        return MATCHES.contains(Syntax.keyword(tokens, tokens.is(after, "NOT") ? after + 1 : after));
    }
}
