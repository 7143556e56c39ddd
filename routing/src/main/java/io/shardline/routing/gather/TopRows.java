package io.shardline.routing.gather;

import io.shardline.routing.analysis.Block;
import io.shardline.routing.analysis.Source;
import io.shardline.routing.analysis.SourceColumn;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Limit;
import io.shardline.routing.model.OrderItem;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * For a join that is sorted by one table's columns and cut by LIMIT: if that table's first rows give the join enough
 * rows, they give its first ones.
 *
 * @param orderBy with its keyword; empty if the statement has none
 * @param trial counts the join's rows as far as the limit; null if each row of the table is sure to give one
 */
record TopRows(TableInput table, Sql orderBy, Limit limit, Query.@Nullable Select trial) {
    static @Nullable TopRows plan(Subject subject, List<Input> inputs) {
        if (!(subject.analysis.query() instanceof Query.Select select) || inputs.size() < 2) {
            return null;
        }
        Block block = subject.analysis.block(select);
        Limit limit = select.limit();
        if (limit == null
                || !limit.plain()
                || select.distinct()
                || select.having() != null
                || block.aggregates()
                || block.hasWindows()
                || !subject.analysis.storedFunctions().isEmpty()
                || subject.analysis.traits().countsFoundRows()
                || !subject.seesThroughBlocks()) {
            return null;
        }
        for (Input input : inputs) {
            if (input instanceof TableInput table && block.sources().containsAll(table.narrowable())) {
                Source source = table.narrowable().get(0);
                Sql orderBy = source.nullExtended() ? null : orderBy(subject, block, table, source);
                boolean certain = isPreserved(select.from(), source) && isApplied(select.where(), table);
                if (orderBy != null
                        && (certain
                                || subject.isPure(new Span(0, select.source().to())))) {
                    return new TopRows(table, orderBy, limit, certain ? null : select);
                }
            }
        }
        return null;
    }

    /** Null unless the order of the table's rows decides that of the result, apart from rows that come from one. */
    private static @Nullable Sql orderBy(Subject subject, Block block, TableInput table, Source source) {
        List<Sql> keys = new ArrayList<>();
        Set<String> required = new HashSet<>();
        for (OrderItem item : block.select().orderBy()) {
            SourceColumn column = block.sortedColumn(item);
            if (column != null && column.source().equals(source)) {
                keys.add(Sql.name(column.name()).then(item.descending() ? " DESC" : ""));
                if (!Objects.requireNonNull(column.schema()).nullable()) {
                    required.add(column.name());
                }
            } else if (isComputedFrom(subject, item.expression(), source)) {
                keys.add(Sql.copy(item.expression().span()).then(item.descending() ? " DESC" : ""));
            } else if (table.schema().uniqueKeys().stream().anyMatch(required::containsAll)) {
                break;
            } else {
                return null;
            }
        }
        return keys.isEmpty() ? Sql.NONE : Sql.text(" ORDER BY ").then(Sql.join(", ", keys));
    }

    /** An unqualified name in ORDER BY may be an alias. */
    private static boolean isComputedFrom(Subject subject, Expression key, Source source) {
        return source.equals(subject.onlySourceOf(key))
                && !subject.hasWord(key.span(), "AGAINST")
                && subject.columnsIn(key.span()).stream().allMatch(name -> name.table() != null);
    }

    private static boolean isPreserved(@Nullable From from, Source source) {
        if (from instanceof From.Join join) {
            return join.kind() != From.Kind.INNER
                    && isPreserved(join.kind() == From.Kind.LEFT ? join.left() : join.right(), source);
        }
        return source.syntax().equals(from);
    }

    private static boolean isApplied(@Nullable Expression where, TableInput table) {
        Set<Span> applied = table.filters().stream()
                .filter(Filter::whole)
                .map(filter -> filter.origin())
                .collect(Collectors.toSet());
        return where == null || where.conjuncts().stream().map(Expression::span).allMatch(applied::contains);
    }

    /** A query that has a row if the join has {@code needed} rows. */
    static Sql trial(Query.Select select, Function<Span, Sql> writer, long needed) {
        return writer.apply(select.head())
                .then(" 1 ")
                .then(writer.apply(select.source()))
                .then(" LIMIT " + (needed - 1) + ", 1");
    }
}
