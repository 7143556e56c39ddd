package io.shardline.routing.term;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.model.Query;
import io.shardline.routing.plan.Functions;

/** What the merge tier declines whatever the statement's keys and aggregates are. */
public final class Refusals {
    private Refusals() {}

    public static SqlException because(String reason) {
        return ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(reason);
    }

    public static void check(Query.Select select, Tokens tokens) {
        if (select.rollup()) {
            throw because("it has WITH ROLLUP");
        }
        if (select.limit() != null && !select.limit().plain()) {
            throw because("its row limit is more than a count and an offset");
        }
        for (Expression node :
                select.outputExpressions().flatMap(Expression::walk).toList()) {
            if (node instanceof Expression.Call call && isStored(call, tokens)) {
                throw because("it calls " + call.name() + ", which is not built in and may be an aggregate");
            }
        }
    }

    private static boolean isStored(Expression.Call call, Tokens tokens) {
        int first = call.span().from();
        return Functions.isStoredFunction(tokens, tokens.is(first + 1, ".") ? first + 2 : first);
    }
}
