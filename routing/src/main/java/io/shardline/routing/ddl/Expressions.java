package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.scan.Cursor;

/** The expressions in a table's definition. */
final class Expressions {
    private Expressions() {}

    /** Refuses a query, and expressions that a shard would later evaluate for its own connection. */
    static void check(Cursor rest) {
        Tokens tokens = rest.tokens();
        Functions.refuseUnsafe(tokens);
        for (int at = rest.position(); at < tokens.count(); at++) {
            if (!tokens.is(at - 1, ".") && (tokens.is(at, "SELECT") || tokens.is(at, "TABLE"))) {
                throw ErrorCode.UNSUPPORTED.exception("a schema change that reads another table");
            }
            if (SessionReference.at(tokens, at) != null || tokens.is(at, ":=")) {
                throw ErrorCode.UNSUPPORTED.exception(tokens.source(at, at + 1) + " in a table's definition");
            }
        }
    }
}
