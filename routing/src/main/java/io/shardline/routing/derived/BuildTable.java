package io.shardline.routing.derived;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.schema.OwnColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns and keys of a build. */
final class BuildTable {
    private static final String ROW = OwnColumns.PREFIX + "row";
    private static final Set<String> AFTER_TYPE =
            Functions.words("NOT NULL DEFAULT ON COMMENT CHECK INVISIBLE AUTO_INCREMENT");
    private static final Set<String> NUMBERS =
            Functions.words("TINYINT SMALLINT MEDIUMINT INT BIGINT DECIMAL YEAR TIME");
    private static final Set<String> DATES = Functions.words("DATE DATETIME TIMESTAMP");
    private static final Set<String> STRINGS = Functions.words("CHAR VARCHAR BINARY VARBINARY");

    /** InnoDB takes keys of 3072 bytes, and a character takes up to four. */
    private static final int KEY_CHARACTERS = 700;

    private static final int FIXED_CHARACTERS = 8;
    private static final int KEY_COLUMNS = 16;

    /** @param length in characters, for a string; a TEXT or BLOB has the largest */
    private record Column(String name, String kind, String type, int length, boolean nullable, boolean json) {
        boolean canBeKey() {
            return !nullable && (NUMBERS.contains(kind) || DATES.contains(kind) || STRINGS.contains(kind));
        }

        String sql(boolean inKey) {
            String quoted = SqlText.quoteName(name);
            if (name.startsWith(Units.HIDDEN)) {
                // MariaDB wants a default for an invisible column.
                String none = DATES.contains(kind) ? "'2000-01-01'" : STRINGS.contains(kind) ? "''" : "0";
                return quoted + " " + type + (inKey ? " NOT NULL DEFAULT " + none : " NULL") + " INVISIBLE";
            }
            // The server may give the first TIMESTAMP that is NOT NULL an ON UPDATE of its own.
            boolean required = inKey || (!nullable && !kind.equals("TIMESTAMP"));
            return quoted + " " + type + (required ? " NOT NULL" : " NULL")
                    + (json ? " CHECK (json_valid(" + quoted + "))" : "");
        }
    }

    private final List<Column> columns = new ArrayList<>();

    /** @param names those of the first columns, where they are known without a server */
    BuildTable(Map<String, String> printed, List<String> names, Dialect dialect) {
        printed.forEach((name, definition) -> columns.add(read(
                columns.size() < names.size() ? names.get(columns.size()) : name, Lexer.lex(definition, dialect))));
    }

    private static Column read(String name, Tokens definition) {
        int end =
                Syntax.find(definition, new Span(2, definition.count()), i -> AFTER_TYPE.contains(definition.word(i)));
        Span rest = new Span(end, definition.count());
        String kind = definition.word(1);
        int length = STRINGS.contains(kind)
                ? Integer.parseInt(definition.name(3))
                : kind.endsWith("TEXT") || kind.endsWith("BLOB") ? Integer.MAX_VALUE : FIXED_CHARACTERS;
        return new Column(
                name,
                kind,
                definition.source(1, end),
                length,
                Syntax.find(definition, rest, i -> definition.is(i, "NOT") && definition.is(i + 1, "NULL"))
                        == rest.to(),
                Syntax.find(definition, rest, i -> definition.is(i, "CHECK") && definition.is(i + 2, "JSON_VALID"))
                        < rest.to());
    }

    /** The primary key is what tells the rows apart, if that can be one, and else a number of no meaning. */
    String elements(@Nullable Units units, List<String> placing, List<List<String>> localIndexes) {
        List<Column> identity = named(units == null ? List.of() : units.identity());
        List<Column> primary = identity.stream().allMatch(Column::canBeKey) && fits(identity) ? identity : List.of();
        List<String> elements = new ArrayList<>();
        columns.forEach(column -> elements.add(column.sql(primary.contains(column))));
        if (primary.isEmpty()) {
            elements.add(ROW + " BIGINT NOT NULL AUTO_INCREMENT INVISIBLE");
        }
        elements.add("PRIMARY KEY " + (primary.isEmpty() ? "(" + ROW + ")" : key(primary)));
        List<List<Column>> keys = new ArrayList<>(List.of(primary));
        Stream.concat(localIndexes.stream(), Stream.of(units == null ? List.<String>of() : units.columns(), placing))
                .map(this::named)
                .forEach(wanted -> {
                    if (keys.stream()
                            .noneMatch(key ->
                                    key.stream().limit(wanted.size()).toList().equals(wanted))) {
                        keys.add(wanted);
                        elements.add("KEY " + key(wanted));
                    }
                });
        return "(" + String.join(", ", elements) + ")";
    }

    private List<Column> named(List<String> names) {
        return names.stream()
                .flatMap(name -> columns.stream().filter(column -> column.name().equalsIgnoreCase(name)))
                .toList();
    }

    private static boolean fits(List<Column> key) {
        return key.size() <= KEY_COLUMNS
                && key.stream().mapToLong(Column::length).sum() <= KEY_CHARACTERS;
    }

    private static String key(List<Column> key) {
        int share = fits(key) ? Integer.MAX_VALUE : KEY_CHARACTERS / Math.min(key.size(), KEY_COLUMNS);
        return key.stream()
                .limit(KEY_COLUMNS)
                .map(column -> SqlText.quoteName(column.name()) + (column.length() > share ? "(" + share + ")" : ""))
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
