package io.shardline.server.execute;

import io.shardline.routing.lex.Tokens;

/**
 * A statement to run, and where its outcome goes.
 *
 * @param skipped the rows that the caller's LIMIT skips, which FOUND_ROWS() counts too
 */
record Call(Tokens statement, long skipped, ResultStream out) {
    Call(Tokens statement, ResultStream out) {
        this(statement, statement.finalOffset(), out);
    }

    /** Another statement that answers the same caller. */
    Call answeredBy(Tokens other) {
        return new Call(other, skipped, out);
    }

    /** A step of this one. */
    Call step(Tokens other, ResultStream rows) {
        return new Call(other, 0, rows);
    }
}
