package io.shardline.routing.insert;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.schema.LogicalTable;

/** MariaDB's RETURNING clause, which each physical table's statement carries. */
public final class Returning {
    private Returning() {}

    /** Where the clause starts, at or after a token; the end of the statement if there is none. */
    public static int start(Tokens tokens, int from) {
        return tokens.dialect().version().mariaDb()
                ? Syntax.find(
                        tokens,
                        new Span(from, tokens.count()),
                        i -> tokens.is(i, "RETURNING")
                                && !Syntax.keyword(tokens, i).isEmpty())
                : tokens.count();
    }

    /** Refuses what a shard cannot evaluate from its row alone. Returns whether a stored function is called. */
    public static boolean check(Tokens tokens, int start, LogicalTable table) {
        Expressions held = Expressions.of(tokens, start + 1, tokens.count());
        if (held.needQuery(table) || held.assigns()) {
            throw ErrorCode.UNSUPPORTED.exception("a subquery, a stored function or an assignment in this RETURNING");
        }
        return held.function();
    }
}
