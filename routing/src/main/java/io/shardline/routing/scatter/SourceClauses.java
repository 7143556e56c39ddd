package io.shardline.routing.scatter;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.From;
import io.shardline.routing.model.Query;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;

/**
 * A query's FROM and WHERE clauses, to which steps add conditions of their own.
 *
 * @param where the token of WHERE, or else the end
 * @param ranges conditions that follow from WHERE, in a form that an index serves
 */
record SourceClauses(Span all, int where, List<Fragment> ranges, Span locking) {
    static SourceClauses of(Query.Select select, Tokens tokens) {
        Span all = select.source();
        return new SourceClauses(
                all,
                Syntax.find(tokens, all, i -> Syntax.keyword(tokens, i).equals("WHERE")),
                Keyset.ranges(select.where()),
                select.locking());
    }

    /** Narrowed by conditions, each of which can be an operand of AND. */
    Fragment and(List<String> conditions) {
        List<Fragment> added = new ArrayList<>(ranges);
        conditions.forEach(condition -> added.add(Fragment.text(condition)));
        return added.isEmpty()
                ? Fragment.copy(all)
                : narrowed(Fragment.copy(new Span(all.from(), where)), Fragment.join(" AND ", added));
    }

    /** The FROM clause with one table's index hints replaced. */
    Fragment hinted(From.Table table, Tokens tokens, String hint) {
        int alias = table.aliasPosition();
        int from = table.alias() == null ? alias : alias + (tokens.is(alias, "AS") ? 2 : 1);
        Span before = new Span(all.from(), from);
        Span after = new Span(table.end(), where);
        return sql -> sql.copy(before).text(" " + hint + " ").copy(after);
    }

    Fragment narrowed(Fragment from, Fragment condition) {
        return sql -> {
            from.write(sql);
            sql.text(" WHERE ");
            if (where < all.to()) {
                sql.text("(").copy(new Span(where + 1, all.to())).text(") AND ");
            }
            condition.write(sql);
        };
    }

    /** A statement with the query's locking clause, if it has one. */
    Fragment locked(Fragment statement) {
        return locking.isEmpty() ? statement : Fragment.join(" ", List.of(statement, Fragment.copy(locking)));
    }
}
