package io.shardline.routing.mask;

import io.shardline.config.Mask;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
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

    /** All that could be a column's name. */
    static Set<String> names(Tokens tokens, Span span) {
        return IntStream.range(span.from(), span.to())
                .filter(i -> tokens.kind(i).isName())
                .mapToObj(i -> tokens.name(i).stripTrailing())
                .collect(Collectors.toSet());
    }

    /** A masked column that one of these names may mean; null if there is none. */
    @Nullable
    String namedColumn(Set<String> names) {
        return masks.keySet().stream()
                .filter(column -> mayBeNamed(column, names))
                .findFirst()
                .orElse(null);
    }

    boolean mayBeNamed(String column, Set<String> names) {
        return names.stream()
                .anyMatch(name -> mayMean(name, column) || (mayMean(name, "_rowid") && isInUniqueKey(column)));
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

    /**
     * The query that takes the table's place in a statement with these names.
     *
     * @param readsAll whether it also reads columns that it does not name
     */
    String select(Set<String> names, boolean readsAll) {
        StringJoiner items = new StringJoiner(
                ", ",
                "SELECT ",
                " FROM " + SqlText.quoteName(table.database()) + "." + SqlText.quoteName(table.name()));
        for (ColumnSchema column : schema().columns()) {
            boolean named = mayBeNamed(column.name(), names);
            if (!named && (!readsAll || column.invisible())) {
                continue;
            }
            if (readsAll && column.invisible()) {
                // A derived table has no invisible columns.
                throw ErrorCode.MASKED.exception(
                        "name the invisible column '" + column.name() + "' beside a * or NATURAL");
            }
            Mask mask = masks.get(column.name());
            items.add((mask == null ? "" : MaskSql.of(mask, column) + " AS ") + SqlText.quoteName(column.name()));
        }
        return items.toString();
    }
}
