package io.shardline.routing.stage;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.ColumnSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that a result column's value can come from: its select item, or the whole query where that reads from
 * other queries or has a star.
 */
record Provenance(Tokens query, int from, int to, List<ColumnSchema> tableColumns) {
    private static final Set<String> MODIFIERS = Functions.words("""
            ALL DISTINCT DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT
            SQL_CACHE SQL_NO_CACHE SQL_CALC_FOUND_ROWS""");

    private static final Set<String> SET_OPERATORS = Functions.words("UNION EXCEPT INTERSECT");

    /** MariaDB's JSON is text, which its functions know for a document if it comes from one of these. */
    private static final Set<String> MAKE_JSON = Functions.words("""
            JSON_ARRAY JSON_ARRAYAGG JSON_ARRAY_APPEND JSON_ARRAY_INSERT JSON_COMPACT JSON_DETAILED JSON_EXTRACT
            JSON_INSERT JSON_LOOSE JSON_MERGE JSON_MERGE_PATCH JSON_MERGE_PRESERVE JSON_NORMALIZE JSON_OBJECT
            JSON_OBJECTAGG JSON_PRETTY JSON_QUERY JSON_REMOVE JSON_REPLACE JSON_SEARCH JSON_SET""");

    /** One for each of a result's columns. */
    static List<Provenance> of(Tokens query, int columns, List<ColumnSchema> tableColumns) {
        List<Provenance> items = new ArrayList<>();
        int start = 1;
        while (MODIFIERS.contains(query.word(start))) {
            start++;
        }
        boolean plain = query.is(0, "SELECT");
        boolean inList = true;
        boolean inFrom = false;
        for (int i = start; plain && i <= query.count(); i = query.is(i, "(") ? query.closing(i) + 1 : i + 1) {
            if (inList && (query.is(i, ",") || query.is(i, "FROM") || i == query.count())) {
                items.add(new Provenance(query, start, i, tableColumns));
                plain = !query.is(i - 1, "*");
                start = i + 1;
                inList = query.is(i, ",");
                inFrom = !inList;
            } else if (inFrom && query.is(i, "(")) {
                plain = IntStream.range(i, query.closing(i)).noneMatch(inner -> query.is(inner, "SELECT"));
            }
            inFrom &= !query.is(i, "WHERE");
            plain &= !SET_OPERATORS.contains(query.word(i));
        }
        return plain && items.size() == columns
                ? items
                : Collections.nCopies(columns, new Provenance(query, 0, query.count(), tableColumns));
    }

    /** The tables' columns that it may read. */
    List<ColumnSchema> columns() {
        if (has(i -> query.is(i, "TABLE") || (query.is(i, "*") && (query.is(i + 1, "FROM") || query.is(i + 1, ","))))) {
            return tableColumns;
        }
        Set<String> names = names(i -> query.kind(i).isName() && !query.is(i - 1, "AS") && !query.is(i + 1, "("));
        return tableColumns.stream()
                .filter(column -> names.contains(column.name().toLowerCase(Locale.ROOT)))
                .toList();
    }

    /** The names in its COLLATE clauses. */
    Set<String> explicitCollations() {
        return names(i -> query.is(i - 1, "COLLATE"));
    }

    /** Whether it has text that is no column's, and yet has an implicit collation. */
    boolean casts() {
        return has(i -> query.kind(i) == TokenKind.USER_VARIABLE || query.is(i, "CAST") || query.is(i, "CONVERT"));
    }

    /** Metadata names a column of a union or a derived table by its alias, which may be another column's name. */
    boolean mayRename() {
        return has(i -> i > from && query.is(i, "SELECT"));
    }

    boolean hasWindow() {
        return has(i -> query.is(i, "OVER"));
    }

    /** The column, if it is the MIN or MAX of one. A derived table gives that the column's own type. */
    @Nullable
    ColumnSchema extremeOf() {
        int length = isCall() && (query.is(from, "MIN") || query.is(from, "MAX")) ? query.closing(from + 1) - from : 0;
        if (length != 3 && !(length == 5 && query.is(from + 3, "."))) {
            return null;
        }
        List<ColumnSchema> namesakes = tableColumns.stream()
                .filter(column -> column.name().equalsIgnoreCase(query.name(from + length - 1)))
                .toList();
        return namesakes.stream()
                                .map(column -> column.columnType() + column.collation())
                                .distinct()
                                .count()
                        == 1
                ? namesakes.get(0)
                : null;
    }

    boolean isJson() {
        return isCall() && MAKE_JSON.contains(query.word(from));
    }

    boolean mayBeJson() {
        boolean plainText = isCall() && (query.is(from, "JSON_VALUE") || query.is(from, "JSON_UNQUOTE"));
        return !plainText
                && (has(i -> MAKE_JSON.contains(query.word(i)))
                        || columns().stream()
                                .anyMatch(column -> column.dataType().equals("json")));
    }

    /** Whether a query has a function that treats JSON arguments otherwise than text. */
    static boolean tellsJsonFromText(Tokens query) {
        return IntStream.range(0, query.count())
                .mapToObj(query::word)
                .anyMatch(word -> word.matches("JSON_(ARRAY.*|OBJECT.*|INSERT|REPLACE|SET)"));
    }

    /** Whether it is one call, with or without an alias. */
    private boolean isCall() {
        if (from == 0 || !query.is(from + 1, "(")) {
            return false;
        }
        int after = query.closing(from + 1) + 1;
        return to - after <= (query.is(after, "AS") ? 2 : 1);
    }

    private boolean has(IntPredicate token) {
        return IntStream.range(from, to).anyMatch(token);
    }

    private Set<String> names(IntPredicate token) {
        return IntStream.range(from, to)
                .filter(token)
                .mapToObj(i -> query.name(i).toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }
}
