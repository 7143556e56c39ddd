package io.shardline.routing.model;

import io.shardline.routing.lex.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An expression, with as much structure as routing and merging need. Parentheses have no node: a span leaves out the
 * pair around the expression itself and includes those around its operands.
 */
public sealed interface Expression {
    Span span();

    /** The operands, in order. A subquery's own expressions are not among them. */
    List<Expression> children();

    /** This expression and all below it, parents first, without entering subqueries. */
    default Stream<Expression> walk() {
        List<Expression> all = new ArrayList<>();
        collect(this, all);
        return all.stream();
    }

    /** The parts of which all must be true for this one to be. */
    default List<Expression> conjuncts() {
        return this instanceof And
                ? children().stream()
                        .flatMap(child -> child.conjuncts().stream())
                        .toList()
                : List.of(this);
    }

    /** The subquery of IN or EXISTS, which is true only if that has a row; null for any other condition. */
    static @Nullable Subquery soughtBy(Expression condition, Tokens tokens) {
        if (condition instanceof In in) {
            return !in.negated() && in.set() instanceof Subquery subquery ? subquery : null;
        }
        return condition instanceof Opaque
                        && tokens.is(condition.span().from(), "EXISTS")
                        && condition.children().size() == 1
                        && condition.children().get(0) instanceof Subquery subquery
                ? subquery
                : null;
    }

    private static void collect(Expression expression, List<Expression> all) {
        all.add(expression);
        expression.children().forEach(child -> collect(child, all));
    }

    private static List<Expression> joined(List<? extends Expression> first, List<? extends Expression> second) {
        List<Expression> all = new ArrayList<>(first);
        all.addAll(second);
        return all;
    }

    /** An expression without operands. */
    sealed interface Leaf extends Expression {
        @Override
        default List<Expression> children() {
            return List.of();
        }
    }

    record Column(
            Span span, @Nullable String database, @Nullable String table, String name) implements Leaf {}

    /** {@code *} or {@code t.*}, as a select item or the argument of COUNT. */
    record Star(
            Span span, @Nullable String database, @Nullable String table) implements Leaf {}

    /** A number with its sign, a string with its introducer, a typed date, NULL, TRUE, FALSE or {@code ?}. */
    record Constant(Span span) implements Leaf {}

    /** A scalar subquery, or the operand of EXISTS, IN, ANY or ALL. The span includes its parentheses. */
    record Subquery(Span span, Query query) implements Leaf {}

    /**
     * A function that is not an aggregate.
     *
     * @param name in upper case, without its database
     * @param arguments without the words among them, such as the type of a CAST
     */
    record Call(Span span, String name, List<Expression> arguments) implements Expression {
        @Override
        public List<Expression> children() {
            return arguments;
        }
    }

    /**
     * An aggregate function without OVER.
     *
     * @param orderBy the sort keys inside GROUP_CONCAT or JSON_ARRAYAGG; SEPARATOR and LIMIT are only in the tokens
     */
    record Aggregate(Span span, String name, boolean distinct, List<Expression> arguments, List<OrderItem> orderBy)
            implements Expression {
        @Override
        public List<Expression> children() {
            return joined(arguments, orderBy.stream().map(OrderItem::expression).toList());
        }
    }

    /**
     * A function with OVER.
     *
     * @param partitionBy empty also when the partition is given by a named window
     * @param operands its arguments and sort keys
     */
    record Window(Span span, List<Expression> partitionBy, List<Expression> operands) implements Expression {
        @Override
        public List<Expression> children() {
            return joined(operands, partitionBy);
        }
    }

    record And(Span span, List<Expression> children) implements Expression {}

    record Or(Span span, List<Expression> children) implements Expression {}

    record Not(Span span, Expression operand) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand);
        }
    }

    record Negation(Span span, Expression operand) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand);
        }
    }

    /** A comparison or an arithmetic operation. */
    record Binary(Span span, Operator operator, Expression left, Expression right) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(left, right);
        }
    }

    record IsNull(Span span, boolean negated, Expression operand) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand);
        }
    }

    record Between(Span span, boolean negated, Expression operand, Expression low, Expression high)
            implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand, low, high);
        }
    }

    /** IN or NOT IN. The set is a {@link ConstantList}, a {@link Row} of the listed expressions or a {@link Subquery} */
    record In(Span span, boolean negated, Expression operand, Expression set) implements Expression {
        @Override
        public List<Expression> children() {
            return List.of(operand, set);
        }
    }

    /**
     * An IN list, with its parentheses, of constants or of rows of constants. Its length is not part of the shape, so
     * its items must be read from each execution's tokens.
     */
    record ConstantList(Span span) implements Leaf {}

    /** {@code (a, b)}, with its parentheses. */
    record Row(Span span, List<Expression> children) implements Expression {}

    /**
     * Anything else: CASE, LIKE, COLLATE, INTERVAL, EXISTS, bit operations, variables, CURRENT_DATE. Nothing is known
     * of its value. Its children hold every column, call and subquery in it.
     */
    record Opaque(Span span, List<Expression> children) implements Expression {}
}
