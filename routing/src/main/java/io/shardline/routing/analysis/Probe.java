package io.shardline.routing.analysis;

import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.rewrite.Execution;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a statement that needs no row of its tables: {@code WHERE 1 = 0} or {@code LIMIT 0}. That is how tools ask for
 * a table's columns, and how ORMs spell an empty list.
 *
 * @param conjuncts what must be true of each row of the outermost block
 * @param count the count of that block's LIMIT, if the rows past it do not matter
 */
record Probe(List<Expression> conjuncts, @Nullable Span count) {
    static final Probe NEVER = new Probe(List.of(), null);

    static Probe of(Block top, Traits traits) {
        Limit limit = top.select().limit();
        boolean limited = limit != null && limit.plain() && limit.offset() == Limit.ABSENT && !traits.countsFoundRows();
        return new Probe(
                top.relation().clauses().stream()
                        .flatMap(clause -> clause.conjuncts().stream())
                        .filter(Probe::isConstant)
                        .toList(),
                limit != null && limited ? new Span(limit.count(), limit.count() + 1) : null);
    }

    private static boolean isConstant(Expression conjunct) {
        return conjunct instanceof Expression.Constant
                || (conjunct instanceof Expression.Binary binary
                        && binary.left() instanceof Expression.Constant
                        && binary.right() instanceof Expression.Constant);
    }

    boolean needsNoRow(Execution execution) {
        return (count != null && isZero(count, execution))
                || conjuncts.stream().anyMatch(conjunct -> isFalse(conjunct, execution));
    }

    private static boolean isZero(Span constant, Execution execution) {
        return execution.literal(constant) instanceof Literal.Whole number && number.value() == 0;
    }

    private static boolean isFalse(Expression conjunct, Execution execution) {
        if (!(conjunct instanceof Expression.Binary binary)) {
            return isZero(conjunct.span(), execution);
        }
        if (execution.literal(binary.left().span()) instanceof Literal.Whole left
                && execution.literal(binary.right().span()) instanceof Literal.Whole right) {
            return switch (binary.operator()) {
                case EQUAL -> left.value() != right.value();
                case NOT_EQUAL -> left.value() == right.value();
                case LESS -> left.value() >= right.value();
                case GREATER -> left.value() <= right.value();
                default -> false;
            };
        }
        return false;
    }
}
