package io.shardline.routing.load;

import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Tokens;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive lines of a file, as one statement.
 *
 * @param warnings the first of those that only the proxy can give, in order
 * @param warningCount how many of those there are
 * @param echoes how many of the statement's warnings will only repeat those, in other words
 */
public record Batch(Tokens statement, int rows, List<Warning> warnings, long warningCount, long echoes) {
    /**
     * A warning of one line.
     *
     * @param row in the file, from 1
     * @param echoedFor the column of which the statement will warn too
     */
    public record Warning(
            long row, SqlException cause, @Nullable String echoedFor) {}
}
