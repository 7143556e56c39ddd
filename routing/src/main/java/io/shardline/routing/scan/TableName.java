package io.shardline.routing.scan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table as a statement names it, in the tokens from {@code from} up to {@code to}. */
public record TableName(@Nullable String database, String name, int from, int to) {
    /** The words that can follow a table and are no alias. */
    private static final Set<String> FOLLOWERS = Functions.words("""
            CROSS EXCEPT FETCH FOR FORCE FROM GROUP HAVING IGNORE INNER INTERSECT INTO JOIN LEFT LIMIT LOCK NATURAL OFFSET ON
            ORDER PARTITION PROCEDURE RETURNING RIGHT SELECT SET STRAIGHT_JOIN UNION USE USING WHERE WINDOW WITH""");

    /** The token of the alias that follows the name in a FROM clause; -1 if it has none. */
    public int aliasAt(Tokens tokens) {
        int at = tokens.is(to, "PARTITION") && tokens.is(to + 1, "(") ? tokens.closing(to + 1) + 1 : to;
        if (tokens.is(at, "AS")) {
            return at + 1;
        }
        return tokens.kind(at).isName() && !FOLLOWERS.contains(tokens.word(at)) ? at : -1;
    }
}
