package io.shardline.routing.scatter;

import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Operator;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spells out {@code (a, id) > (1, 2)} column by column. A server finds no range of an index in a comparison of rows, and
 * would read every earlier page again.
 */
final class Keyset {
    /** An index has at most this many columns. */
    private static final int MAX_COLUMNS = 16;

    private Keyset() {}

    /** Conditions that follow from a WHERE clause. */
    static List<Fragment> ranges(@Nullable Expression where) {
        List<Fragment> ranges = new ArrayList<>();
        for (Expression condition : where == null ? List.<Expression>of() : where.conjuncts()) {
            if (condition instanceof Expression.Binary binary
                    && (isKeyset(binary.left(), binary.right()) || isKeyset(binary.right(), binary.left()))) {
                Operator operator = binary.operator();
                if (operator == Operator.LESS || operator == Operator.LESS_OR_EQUAL) {
                    ranges.add(range(binary, 0, " < ", operator == Operator.LESS ? " < " : " <= "));
                } else if (operator == Operator.GREATER || operator == Operator.GREATER_OR_EQUAL) {
                    ranges.add(range(binary, 0, " > ", operator == Operator.GREATER ? " > " : " >= "));
                }
            }
        }
        return ranges;
    }

    private static boolean isKeyset(Expression columns, Expression values) {
        return columns instanceof Expression.Row
                && values instanceof Expression.Row
                && columns.children().size() == values.children().size()
                && columns.children().size() <= MAX_COLUMNS
                && columns.children().stream().allMatch(Expression.Column.class::isInstance)
                && values.children().stream().allMatch(Expression.Constant.class::isInstance);
    }

    private static Fragment range(Expression.Binary rows, int index, String strict, String last) {
        List<Fragment> pair = List.of(
                Fragment.copy(rows.left().children().get(index).span()),
                Fragment.copy(rows.right().children().get(index).span()));
        if (index == rows.left().children().size() - 1) {
            return Fragment.join(last, pair);
        }
        Fragment tied =
                Fragment.join(" AND ", List.of(Fragment.join(" = ", pair), range(rows, index + 1, strict, last)));
        return Fragment.join(" OR ", List.of(Fragment.join(strict, pair), tied)).between("(", ")");
    }
}
