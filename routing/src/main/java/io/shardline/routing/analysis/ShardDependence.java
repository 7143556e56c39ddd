package io.shardline.routing.analysis;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Expression;
import io.shardline.routing.plan.Functions;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Finds values that are one thing for a whole statement on one server, but would be another on each shard. */
final class ShardDependence {
    private ShardDependence() {}

    /** @param top the statement's outermost block */
    static void refuse(Block top, Tokens tokens) {
        BitSet perRow = new BitSet();
        top.calls().forEach(call -> perRow.set(call.span().from()));
        BitSet filters = new BitSet();
        markBooleanSearches(top.select().where(), tokens, filters);
        for (int i = 0; i < tokens.count(); i++) {
            if (Functions.isVolatile(tokens, i)) {
                boolean seeded = tokens.name(i).equalsIgnoreCase("RAND") && !tokens.is(i + 2, ")");
                Analysis.refuseIf(seeded, "RAND() has a seed");
                Analysis.refuseIf(
                        !perRow.get(i),
                        "each shard would give " + tokens.name(i)
                                + (tokens.kind(i) == TokenKind.SYSTEM_VARIABLE ? "" : "()") + " a value of its own");
            }
            Analysis.refuseIf(
                    tokens.is(i, "MATCH") && tokens.is(i + 1, "(") && !filters.get(i),
                    "full-text relevance depends on each shard's rows; only a filter IN BOOLEAN MODE does not");
        }
    }

    private static void markBooleanSearches(@Nullable Expression clause, Tokens tokens, BitSet firstTokens) {
        if (clause instanceof Expression.And || clause instanceof Expression.Or || clause instanceof Expression.Not) {
            clause.children().forEach(child -> markBooleanSearches(child, tokens, firstTokens));
        } else if (clause instanceof Expression.Call && tokens.is(clause.span().to() - 3, "BOOLEAN")) {
            firstTokens.set(clause.span().from());
        }
    }
}
