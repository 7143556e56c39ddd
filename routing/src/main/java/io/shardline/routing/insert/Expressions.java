package io.shardline.routing.insert;

import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.LogicalTable;

/**
 * What some of an INSERT's tokens hold.
 *
 * @param function whether a stored function is called
 * @param foreignFunction whether one is named with its database
 * @param unsteady whether a value is {@linkplain Functions#isVolatile volatile}
 * @param verbatim whether a shard can be given the tokens as they are
 */
record Expressions(
        boolean subquery,
        boolean function,
        boolean foreignFunction,
        boolean unsteady,
        boolean assigns,
        boolean verbatim) {

    /** Fails for what is {@linkplain Functions#refuseUnsafe unsafe}. */
    static Expressions of(Tokens tokens, int from, int to) {
        boolean subquery = false;
        boolean function = false;
        boolean foreignFunction = false;
        boolean unsteady = false;
        boolean assigns = false;
        boolean verbatim = true;
        for (int at = from; at < to; at++) {
            TokenKind kind = tokens.kind(at);
            if (kind == TokenKind.SYMBOL || kind.isLiteral() || tokens.is(at, "NULL")) {
                continue;
            }
            Functions.refuseUnsafe(tokens, at);
            boolean stored = Functions.isStoredFunction(tokens, at);
            subquery |= InsertPlanner.startsQuery(tokens, at);
            function |= stored;
            foreignFunction |= stored && tokens.is(at - 1, ".");
            unsteady |= Functions.isVolatile(tokens, at);
            assigns |= Traits.assigns(tokens, at);
            verbatim &= !tokens.is(at + 1, ".") && SessionReference.at(tokens, at) == null;
        }
        return new Expressions(subquery, function, foreignFunction, unsteady, assigns, verbatim);
    }

    /** Whether only a query of their own can evaluate them, and not a table's shards. */
    boolean needQuery(LogicalTable table) {
        return subquery || foreignFunction || ((function || assigns) && !table.isUnsharded());
    }

    /** Whether the copies of a broadcast table would get different values. */
    boolean differIn(LogicalTable table) {
        return unsteady && table.isBroadcast();
    }
}
