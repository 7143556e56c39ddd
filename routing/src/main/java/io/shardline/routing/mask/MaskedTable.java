package io.shardline.routing.mask;

import io.shardline.config.Mask;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as one user may see it.
 *
 * @param masks by column, in any case
 * @param problem why it cannot be masked, and so cannot be used at all
 */
record MaskedTable(
        LogicalTable table,
        Map<String, Mask> masks,
        @Nullable String problem) {
    /** From here on, no collation of names takes one character for another. */
    private static final char FIRST_IDEOGRAPH = 0x2E80;

    private static final char LAST_IDEOGRAPH = 0xD7FF;

    boolean isClear() {
        return masks.isEmpty() && problem == null;
    }

    TableSchema schema() {
        return Objects.requireNonNull(table.schema());
    }

    /** A masked column that a token from this one on may name; null if there is none. */
    @Nullable
    String namedColumn(Tokens tokens, int from) {
        for (int i = from; i < tokens.count(); i++) {
            if (tokens.kind(i).isName()) {
                String name = tokens.name(i).stripTrailing();
                for (String column : masks.keySet()) {
                    if (mayMean(name, column) || (mayMean(name, "_rowid") && isInUniqueKey(column))) {
                        return column;
                    }
                }
            }
        }
        return null;
    }

    /** In a table of many columns, a server finds them by a collation that ignores accents. */
    private static boolean mayMean(String name, String column) {
        return name.length() == column.length()
                && IntStream.range(0, name.length())
                        .allMatch(i -> name.regionMatches(true, i, column, i, 1)
                                || mayFold(name.charAt(i))
                                || mayFold(column.charAt(i)));
    }

    private static boolean mayFold(char letter) {
        return letter > 0x7F && (letter < FIRST_IDEOGRAPH || letter > LAST_IDEOGRAPH);
    }

    private boolean isInUniqueKey(String column) {
        return schema().uniqueKeys().stream().flatMap(List::stream).anyMatch(column::equalsIgnoreCase);
    }

    /** The unique keys that hold a masked column, or an expression, which may read one. */
    List<List<String>> maskedKeys() {
        return schema().uniqueKeys().stream()
                .filter(key -> key.stream().anyMatch(part -> part.isEmpty() || masks.containsKey(part)))
                .toList();
    }

    /** The query that takes the table's place in a statement. A derived table has no invisible columns. */
    String select(Tokens statement, boolean hasStar) {
        StringJoiner items = new StringJoiner(
                ", ",
                "SELECT ",
                " FROM " + SqlText.quoteName(table.database()) + "." + SqlText.quoteName(table.name()));
        for (ColumnSchema column : schema().columns()) {
            if (column.invisible()) {
                if (IntStream.range(0, statement.count())
                        .noneMatch(i ->
                                statement.kind(i).isName() && statement.name(i).equalsIgnoreCase(column.name()))) {
                    continue;
                }
                if (hasStar) {
                    throw ErrorCode.MASKED.exception("name the invisible column '" + column.name() + "' beside a *");
                }
            }
            Mask mask = masks.get(column.name());
            items.add((mask == null ? "" : MaskSql.of(mask, column) + " AS ") + SqlText.quoteName(column.name()));
        }
        return items.toString();
    }
}
