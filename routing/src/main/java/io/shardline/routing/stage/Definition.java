package io.shardline.routing.stage;

import io.shardline.routing.lex.SqlText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of CREATE TABLE that follows the name, within the limits that servers put on rows and keys. */
final class Definition {
    static final String END = ") ENGINE = InnoDB ROW_FORMAT = DYNAMIC";

    /** Keeps the rows in the order given, and satisfies sql_require_primary_key. */
    private static final String POSITION = "_shardline_position bigint NOT NULL AUTO_INCREMENT PRIMARY KEY";

    /** Of 65,535, with room for the columns that are not strings. */
    private static final int MAX_STRING_BYTES = 48_000;

    private static final int MAX_KEY_BYTES = 3000;
    private static final int MAX_KEY_PARTS = 16;
    private static final int MAX_KEYS = 32;
    private static final int PREFIX_CHARACTERS = 40;
    private static final int OTHER_BYTES = 32;

    private static final Pattern STRING = Pattern.compile("(var)?(?:char|binary)\\((\\d+)\\).*");
    private static final Pattern LARGE = Pattern.compile("(tiny|medium|long)?(text|blob).*");
    private static final Pattern UNORDERED =
            Pattern.compile("json|vector.*|geom.*|(multi)?(point|linestring|polygon)|.*COMPRESSED.*");

    private final Map<String, ValueType> types = new HashMap<>();
    private final StringJoiner parts = new StringJoiner(", ", "(", END);

    private Definition() {}

    static String of(StagedTable table, boolean mariaDb) {
        Definition definition = new Definition();
        table.columns().forEach(column -> definition.types.put(folded(column.name()), column.type()));
        definition.fitRow(table.columns());
        boolean anyVisible = table.columns().stream().anyMatch(column -> !column.invisible());
        table.columns().forEach(definition::addColumn);
        if (!mariaDb || !anyVisible || !table.uniqueKeys().isEmpty()) {
            definition.parts.add(POSITION + (anyVisible ? " INVISIBLE" : ""));
        }
        Set<String> keys = new LinkedHashSet<>();
        table.uniqueKeys().forEach(key -> keys.add(definition.key(key, true)));
        table.indexes().stream()
                .map(index -> definition.key(index, false))
                .filter(index -> !keys.contains("UNIQUE " + index))
                .forEach(keys::add);
        keys.stream().filter(key -> !key.isEmpty()).limit(MAX_KEYS).forEach(definition.parts::add);
        return definition.parts.toString();
    }

    private static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private ValueType type(String column) {
        ValueType type = types.get(folded(column));
        if (type == null) {
            throw new IllegalArgumentException("No staged column " + column);
        }
        return type;
    }

    /** Columns of several tables may be too wide for one row, so the widest are stored outside it. */
    private void fitRow(List<StagedColumn> columns) {
        long bytes = columns.stream().mapToLong(column -> width(column.type())).sum();
        List<StagedColumn> widest = new ArrayList<>(bytes > MAX_STRING_BYTES ? columns : List.of());
        widest.sort(Comparator.comparingInt(column -> -width(column.type())));
        for (StagedColumn column : widest) {
            ValueType type = column.type();
            if (bytes > MAX_STRING_BYTES && STRING.matcher(type.sqlType()).matches()) {
                bytes -= width(type);
                String large = type.collation() == null ? "blob" : "text";
                types.put(
                        folded(column.name()),
                        new ValueType(type.form(), large, type.collation(), type.coercibility(), type.nullable()));
            }
        }
    }

    private static int width(ValueType type) {
        Matcher string = STRING.matcher(type.sqlType());
        return string.matches()
                ? Integer.parseInt(string.group(2)) * Collations.maxBytesPerCharacter(type.charset())
                : OTHER_BYTES;
    }

    private void addColumn(StagedColumn column) {
        ValueType type = type(column.name());
        boolean collated = type.collation() != null && !type.sqlType().equals("json");
        parts.add(SqlText.quoteName(column.name())
                + " " + type.sqlType()
                + (collated ? " COLLATE " + SqlText.quoteName(String.valueOf(type.collation())) : "")
                + (type.nullable() ? " NULL" : " NOT NULL")
                + (column.invisible() ? " INVISIBLE" + (type.nullable() ? "" : " DEFAULT (0)") : ""));
    }

    /** As much of a key as a server can index, which is unique only if that is all of it; empty for none. */
    private String key(List<String> columns, boolean unique) {
        List<String> keyParts = new ArrayList<>();
        int bytes = 0;
        boolean whole = true;
        for (String column : columns.stream().map(Definition::folded).distinct().toList()) {
            ValueType type = type(column);
            int width = width(type);
            boolean prefix = LARGE.matcher(type.sqlType()).matches()
                    || (bytes + width > MAX_KEY_BYTES && width > PREFIX_CHARACTERS * 4);
            bytes += prefix ? PREFIX_CHARACTERS * 4 : width;
            if (UNORDERED.matcher(type.sqlType()).matches()
                    || width == 0
                    || bytes > MAX_KEY_BYTES
                    || keyParts.size() == MAX_KEY_PARTS) {
                whole = false;
                break;
            }
            whole &= !prefix;
            keyParts.add(SqlText.quoteName(column) + (prefix ? "(" + PREFIX_CHARACTERS + ")" : ""));
        }
        return keyParts.isEmpty()
                ? ""
                : (unique && whole ? "UNIQUE KEY (" : "KEY (") + String.join(", ", keyParts) + ")";
    }
}
