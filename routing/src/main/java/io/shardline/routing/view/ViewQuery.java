package io.shardline.routing.view;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.View;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A view's query in a session's dialect, and the outline of its outermost SELECT. As a server prints it, each item
 * ends with AS and its column's name.
 *
 * @param items each without its alias; empty unless the query is one SELECT
 * @param source what follows FROM, up to the next clause
 * @param where without its keyword, like {@code orderBy}
 * @param rowForRow whether each of its rows is one row of its tables, so that a server would merge it
 */
record ViewQuery(
        View view, Tokens tokens, List<Span> items, Span source, Span where, List<Span> orderBy, boolean rowForRow) {
    private static final Set<String> CLAUSES =
            Functions.words("FROM WHERE GROUP HAVING WINDOW ORDER LIMIT OFFSET FETCH FOR LOCK");
    private static final Set<String> COMBINERS = Functions.words("UNION EXCEPT INTERSECT");

    static ViewQuery of(View view, PlanContext context) {
        Tokens tokens = ViewText.forSession(view, context);
        Span all = new Span(0, tokens.count());
        Span none = new Span(0, 0);
        int select = Syntax.find(tokens, all, i -> tokens.is(i, "SELECT"));
        if (select == all.to() || Syntax.find(tokens, all, i -> COMBINERS.contains(tokens.word(i))) < all.to()) {
            return new ViewQuery(view, tokens, List.of(), none, none, List.of(), false);
        }
        Map<String, Span> clauses = new HashMap<>();
        for (int at = select; at < all.to(); ) {
            int next = Syntax.find(
                    tokens,
                    new Span(at + 1, all.to()),
                    i -> CLAUSES.contains(tokens.word(i)) && !tokens.is(i - 1, "FOR"));
            clauses.put(tokens.word(at), new Span(at + (tokens.is(at + 1, "BY") ? 2 : 1), next));
            at = next;
        }
        Span list = Objects.requireNonNull(clauses.get("SELECT"));
        List<Span> items =
                Syntax.split(tokens, new Span(Syntax.afterSelectOptions(tokens, list.from()), list.to())).stream()
                        .map(item -> new Span(item.from(), item.to() - 2))
                        .toList();
        boolean rowForRow = Set.of("SELECT", "FROM", "WHERE", "ORDER").containsAll(clauses.keySet())
                && !tokens.is(select + 1, "DISTINCT")
                && !groups(tokens, list)
                && !groups(tokens, clauses.getOrDefault("ORDER", none))
                && !view.options().algorithm().equals("TEMPTABLE");
        return new ViewQuery(
                view,
                tokens,
                items,
                clauses.getOrDefault("FROM", none),
                clauses.getOrDefault("WHERE", none),
                Syntax.split(tokens, clauses.getOrDefault("ORDER", none)),
                rowForRow);
    }

    /** Whether the span has an aggregate or a window function outside its subqueries. */
    static boolean groups(Tokens tokens, Span span) {
        for (int i = span.from(); i < span.to(); i++) {
            if (TableNames.opensQuery(tokens, i)) {
                i = tokens.closing(i);
            } else if (tokens.is(i, "OVER") || (tokens.is(i + 1, "(") && Functions.isAggregate(tokens.word(i)))) {
                return true;
            }
        }
        return false;
    }

    String text(Span span) {
        return tokens.source(span.from(), span.to());
    }

    String columnName(int item) {
        return tokens.name(items.get(item).to() + 1);
    }

    boolean isDistinct() {
        return !items.isEmpty() && tokens.is(items.get(0).from() - 1, "DISTINCT");
    }
}
