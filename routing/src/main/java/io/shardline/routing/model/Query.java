package io.shardline.routing.model;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query expression. */
public sealed interface Query {
    List<CommonTable> with();

    List<OrderItem> orderBy();

    @Nullable
    Limit limit();

    /** The block that names the result's columns. */
    Select first();

    /**
     * One table of a WITH clause.
     *
     * @param span from its name to its closing parenthesis
     * @param columns empty unless it renames them
     */
    record CommonTable(Span span, String name, List<String> columns, boolean recursive, Query query) {}

    /**
     * One SELECT block. The rows that an UPDATE or DELETE changes are described by one too.
     *
     * @param span all of it, without the parentheses around it
     * @param head from WITH, or else SELECT, up to the first item, so with DISTINCT and the other options
     * @param source the FROM and WHERE clauses, with their keywords; may be empty
     * @param windows the WINDOW clause, with its keyword; may be empty
     * @param locking FOR UPDATE and the like; may be empty
     */
    record Select(
            Span span,
            List<CommonTable> with,
            Span head,
            boolean distinct,
            List<SelectItem> items,
            Span source,
            @Nullable From from,
            @Nullable Expression where,
            List<OrderItem> groupBy,
            boolean rollup,
            @Nullable Expression having,
            Span windows,
            List<OrderItem> orderBy,
            @Nullable Limit limit,
            Span locking)
            implements Query {

        /** How the alias of a partial aggregate starts. */
        public static final String PARTIAL = "_shardline_partial";

        @Override
        public Select first() {
            return this;
        }

        /** The expressions that are evaluated after WHERE: the items, GROUP BY, HAVING and ORDER BY. */
        public Stream<Expression> outputExpressions() {
            return Stream.of(
                            items.stream().map(SelectItem::expression),
                            groupBy.stream().map(OrderItem::expression),
                            Stream.ofNullable(having),
                            orderBy.stream().map(OrderItem::expression))
                    .flatMap(expressions -> expressions);
        }

        /** Whether the proxy wrote it to aggregate any parts of its input, so that a group may come more than once. */
        public boolean isPartial() {
            return items.stream().map(SelectItem::alias).anyMatch(alias -> alias != null && alias.startsWith(PARTIAL));
        }

        /** Whether it has GROUP BY or an aggregate function. */
        public boolean aggregates() {
            return !groupBy.isEmpty()
                    || outputExpressions().flatMap(Expression::walk).anyMatch(Expression.Aggregate.class::isInstance);
        }
    }

    /** What stands between two branches; {@code all} if it keeps duplicates. */
    record SetOperator(boolean union, boolean all) {}

    /** UNION, INTERSECT or EXCEPT; with one branch, a query in parentheses that has clauses of its own. */
    record Compound(
            List<CommonTable> with,
            List<Query> branches,
            List<SetOperator> operators,
            List<OrderItem> orderBy,
            @Nullable Limit limit)
            implements Query {

        @Override
        public Select first() {
            return branches.get(0).first();
        }
    }
}
