package io.shardline.routing.mergeplan;

import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.ScatterSelect;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.term.Fragment;
import io.shardline.routing.term.Scope;
import io.shardline.routing.term.Term;
import io.shardline.routing.term.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sort keys of a query that has one result row for each row that passes its WHERE. They tell which rows a LIMIT picks
 * without moving those rows.
 *
 * @param opening any WITH clause, and the word SELECT
 * @param items the keys with their hidden columns; none without ORDER BY
 * @param orderBy starts with a space, unless it is empty
 * @param first the key that counts most
 */
public record KeySelect(
        Fragment opening, List<Fragment> items, Fragment orderBy, Pipeline pipeline, Term.@Nullable Key first) {
    /**
     * Null unless the query is of that kind, and has the same rows when it is run again in one snapshot.
     *
     * @param whole whether to include the keys that only order the rows of one physical table
     */
    public static @Nullable KeySelect of(ScatterSelect block, Tokens tokens, boolean whole) {
        Query.Select select = block.select();
        if (select.distinct()
                || select.aggregates()
                || select.having() != null
                || select.outputExpressions().flatMap(Expression::walk).anyMatch(Expression.Window.class::isInstance)
                || IntStream.range(select.source().from(), tokens.count())
                        .anyMatch(i -> Functions.isVolatile(tokens, i))) {
            return null;
        }
        try {
            Terms terms = new Terms(block::resolve, tokens);
            Scope scope = new Scope(block, terms, tokens);
            List<Term.Key> order = (whole ? scope.orderKeys() : scope.decisive(scope.orderKeys()))
                    .stream()
                            .map(key -> new Term.Key(key.term().unselected(), key.descending()))
                            .toList();
            boolean varies = Keys.terms(order).stream().anyMatch(terms::isVolatile);
            return varies
                    ? null
                    : of(select, tokens, new ShardColumns(List.of(), terms, tokens.dialect(), false), order);
        } catch (SqlException declined) {
            return null;
        }
    }

    private static KeySelect of(Query.Select select, Tokens tokens, ShardColumns columns, List<Term.Key> order) {
        Keys keys = new Keys(columns);
        Fragment orderBy = Fragment.clause(" ORDER BY ", ", ", keys.byPosition(order));
        Pipeline pipeline =
                new Pipeline(keys.comparable(order), List.of(), OptionalInt.empty(), 0, columns.isTentative());
        return new KeySelect(
                Fragment.copy(ShardSelect.opening(select.head(), tokens)),
                ShardSelect.named(columns.hidden()),
                orderBy,
                pipeline,
                order.isEmpty() ? null : order.get(0));
    }

    /** The statement that selects the keys, and then these columns. */
    public ShardSelect with(List<Fragment> more) {
        List<Fragment> all = new ArrayList<>(items);
        all.addAll(more);
        return new ShardSelect(Fragment.join(" ", List.of(opening, Fragment.join(", ", all))), orderBy);
    }
}
