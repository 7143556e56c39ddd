package io.shardline.routing.load;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.ColumnSchema;
import java.util.List;

/**
 * What a LOAD DATA LOCAL asks for.
 *
 * @param tableFrom the first of the tokens that name the table and its partitions, which end before {@code tableTo}
 * @param receivers where each field of a line goes
 */
public record LoadStatement(
        Tokens tokens,
        byte[] fileName,
        boolean replace,
        int tableFrom,
        int tableTo,
        FileFormat format,
        List<Receiver> receivers,
        List<Assignment> assignments) {

    public sealed interface Receiver {}

    public record Column(ColumnSchema schema) implements Receiver {}

    /** A user variable, by its place in the statement. */
    public record Variable(int token) implements Receiver {}

    /** An item of the SET clause, whose value is the tokens from {@code from} up to {@code to}. */
    public record Assignment(ColumnSchema column, int from, int to) {}

    /** Whether faults in the file are errors. LOCAL implies IGNORE, unless the statement says REPLACE. */
    boolean isStrict() {
        Dialect dialect = tokens.dialect();
        return replace && (dialect.has(SqlMode.STRICT_TRANS_TABLES) || dialect.has(SqlMode.STRICT_ALL_TABLES));
    }
}
