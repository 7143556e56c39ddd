package io.shardline.server.execute;

import io.shardline.routing.lex.Tokens;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A statement to run, and where its outcome goes.
 *
 * @param skipped the rows that the caller's LIMIT skips, which FOUND_ROWS() counts too
 * @param assigned takes the user variables that the statement sets
 */
record Call(Tokens statement, long skipped, ResultStream out, Consumer<Map<String, VariableValue>> assigned) {
    Call(Tokens statement, ResultStream out, Consumer<Map<String, VariableValue>> assigned) {
        this(statement, statement.finalOffset(), out, assigned);
    }

    /** Another statement that answers the same caller. */
    Call answeredBy(Tokens other) {
        return new Call(other, skipped, out, assigned);
    }

    /** A step of this one. */
    Call step(Tokens other, ResultStream rows) {
        return new Call(other, 0, rows, assigned);
    }
}
