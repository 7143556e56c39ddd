package io.shardline.routing.mergeplan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;

/**
 * A shard's SELECT without FROM, WHERE, LIMIT and locking, which each way of reading writes as it needs them.
 *
 * @param head up to the end of the select list
 * @param tail from GROUP BY to ORDER BY; each clause starts with a space
 */
public record ShardSelect(Fragment head, Fragment tail) {
    static ShardSelect of(Query.Select select, Tokens tokens, Pushdown.Clauses clauses, List<Fragment> hidden) {
        List<Fragment> items = new ArrayList<>();
        select.items().forEach(item -> items.add(sql -> sql.item(item)));
        items.addAll(named(hidden));
        List<Fragment> head = options(select.head(), tokens, clauses.distinct());
        head.add(Fragment.join(", ", items));

        Fragment having = clauses.having();
        List<Fragment> tail = List.of(
                Fragment.clause(" GROUP BY ", ", ", clauses.groupBy()),
                Fragment.clause(" HAVING ", "", having == null ? List.of() : List.of(having)),
                Fragment.clause(
                        " ", "", select.windows().isEmpty() ? List.of() : List.of(Fragment.copy(select.windows()))),
                Fragment.clause(" ORDER BY ", ", ", clauses.orderBy()));
        return new ShardSelect(Fragment.join(" ", head), Fragment.join("", tail));
    }

    static List<Fragment> named(List<Fragment> hidden) {
        List<Fragment> items = new ArrayList<>();
        hidden.forEach(column -> items.add(column.between("", " AS _shardline_" + (items.size() + 1))));
        return items;
    }

    /** Any WITH clause, and the word SELECT. */
    static Span opening(Span head, Tokens tokens) {
        int end = head.to();
        while (!tokens.is(end - 1, "SELECT")) {
            end--;
        }
        return new Span(head.from(), end);
    }

    /** The head without the options that the merge takes care of. */
    private static List<Fragment> options(Span head, Tokens tokens, boolean distinct) {
        List<Fragment> pieces = new ArrayList<>();
        int from = head.from();
        for (int i = opening(head, tokens).to(); i <= head.to(); i++) {
            boolean dropped = tokens.is(i, "SQL_CALC_FOUND_ROWS")
                    || (!distinct && (tokens.is(i, "DISTINCT") || tokens.is(i, "DISTINCTROW")));
            if (dropped || i == head.to()) {
                if (from < i) {
                    pieces.add(Fragment.copy(new Span(from, i)));
                }
                from = i + 1;
            }
        }
        return pieces;
    }
}
