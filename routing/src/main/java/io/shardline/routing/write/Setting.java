package io.shardline.routing.write;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.transfer.Passage;
import io.shardline.routing.transfer.Transfer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One assignment of an UPDATE.
 *
 * @param value for the statement on the row's own table; or else, if it is fetched, for the query that finds the row
 * @param transfer null unless it is fetched
 * @param constant the value's tokens, if it is a literal
 */
record Setting(
        ColumnSchema column,
        Passage value,
        @Nullable Transfer transfer,
        @Nullable Span constant) {

    /** Whether its value depends on more than the row itself, and so comes with the row. */
    boolean fetched() {
        return transfer != null;
    }

    /** Whether it certainly gives these rows, whose images have its column, what they have. */
    boolean isIdle(List<FoundRow> rows, Execution execution) {
        Literal given = constant == null ? null : execution.literal(constant);
        return given != null
                && rows.stream()
                        .map(row -> row.image().value(column.name()))
                        .allMatch(held -> isSame(held, given, execution.tokens().dialect()));
    }

    private boolean isSame(Literal held, Literal given, Dialect dialect) {
        if (held instanceof Literal.Null || given instanceof Literal.Null) {
            return held.equals(given);
        }
        if (column.isString()) {
            return held instanceof Literal.Text old
                    && given instanceof Literal.Text text
                    && old.charset() == text.charset()
                    && Arrays.equals(old.bytes(), text.bytes());
        }
        if (column.dataType().equals("timestamp")) {
            return held.sql().equals(given.sql());
        }
        KeyColumn type = KeyColumn.of(column.name(), column.columnType(), null, true);
        Key key = type.compared(held, dialect);
        return key != null && key.equals(type.compared(given, dialect)) && key.equals(type.stored(given, dialect));
    }
}
