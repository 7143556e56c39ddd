package io.shardline.routing.insert;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Evaluates UUID() and RAND() in the proxy, so that every copy of a broadcast row gets the same value. */
final class FixedCalls {
    /** A name and a pair of parentheses. */
    static final int TOKENS = 3;

    private FixedCalls() {}

    /** What makes values for the call at a token; null if it is not one of these. */
    static @Nullable Supplier<Literal> at(Tokens tokens, int at) {
        if (!tokens.is(at + 1, "(") || !tokens.is(at + 2, ")") || tokens.is(at - 1, ".")) {
            return null;
        }
        if (tokens.is(at, "UUID")) {
            return () -> Uuids.literal(false);
        }
        return tokens.is(at, "RAND")
                ? () -> new Literal.Approximate(
                        BigDecimal.valueOf(ThreadLocalRandom.current().nextDouble()))
                : null;
    }

    /** A value for each call in the rows, by its first token. Each runs once, unlike those of an update. */
    static Map<Integer, Literal> in(Head head, Body body) {
        Map<Integer, Literal> values = new HashMap<>();
        for (int at = head.length(); at < body.tail(); at++) {
            Supplier<Literal> call = at(body.tokens(), at);
            if (call != null) {
                values.put(at, call.get());
            }
        }
        return values;
    }
}
