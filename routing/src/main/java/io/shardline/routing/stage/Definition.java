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

/** What CREATE TABLE has in parentheses, within the limits that servers put on rows and keys. */
final class Definition {
    /** Keeps the rows in the order given, and satisfies sql_require_primary_key. */
    private static final String POSITION = "_shardline_position bigint NOT NULL AUTO_INCREMENT PRIMARY KEY";

    /** Of 65,535, with room for the columns that are not strings. */
    private static final int MAX_STRING_BYTES = 48_000;

    private static final int MAX_KEY_BYTES = 3000;
    private static final int MAX_KEY_PARTS = 16;
    private static final int MAX_KEYS = 32;
    private static final int PREFIX_CHARACTERS = 40;
    private static final int DECIMAL_BYTES = 30;
    private static final int OTHER_BYTES = 16;
    private static final int KEY_ENTRY_BYTES = 24;

    private static final Pattern STRING = Pattern.compile("(var)?(?:char|binary)\\((\\d+)\\).*");
    private static final Pattern LARGE = Pattern.compile("(tiny|medium|long)?(text|blob).*");
    private static final Pattern UNORDERED =
            Pattern.compile("json|vector.*|geom.*|(multi)?(point|linestring|polygon)|.*COMPRESSED.*");

    private final Map<String, ValueType> types = new HashMap<>();
    private final StringJoiner parts = new StringJoiner(", ", "(", ")");

    private final long rows;
    private final int keyCount;

    Definition(StagedTable table, boolean mariaDb) {
        this.rows = table.count();
        for (int i = 0; i < table.columns().size(); i++) {
            ValueType type = table.columns().get(i).type();
            types.put(
                    folded(table.columns().get(i).name()),
                    Members.mayBeMisspelled(type) ? type.declaredAs(Members.spelledAs(type, table.rows(), i)) : type);
        }
        fitRow(table.columns());
        boolean anyVisible = table.columns().stream().anyMatch(column -> !column.invisible());
        // MariaDB wants a default for an invisible column, and takes this one for any type.
        table.columns().forEach(column -> addColumn(column, mariaDb ? " INVISIBLE DEFAULT (@unused)" : " INVISIBLE"));
        if (!mariaDb || !anyVisible || !table.uniqueKeys().isEmpty()) {
            parts.add(POSITION + (anyVisible ? " INVISIBLE" : ""));
        }
        Set<String> keys = new LinkedHashSet<>();
        table.uniqueKeys().forEach(key -> keys.add(key(key, true)));
        table.indexes().stream()
                .map(index -> key(index, false))
                .filter(index -> !keys.contains("UNIQUE " + index))
                .forEach(keys::add);
        keys.stream().filter(key -> !key.isEmpty()).limit(MAX_KEYS).forEach(parts::add);
        this.keyCount = keys.size();
    }

    /** About what the MEMORY engine would take, whose rows are of full width; the largest long if it cannot do it. */
    long memoryBytes() {
        boolean fixed = types.values().stream()
                .noneMatch(type -> LARGE.matcher(type.sqlType()).matches()
                        || UNORDERED.matcher(type.sqlType()).matches());
        long width = types.values().stream().mapToLong(Definition::width).sum() + (keyCount + 1L) * KEY_ENTRY_BYTES;
        return fixed ? rows * width : Long.MAX_VALUE;
    }

    @Override
    public String toString() {
        return parts.toString();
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
                types.put(folded(column.name()), type.declaredAs(large));
            }
        }
    }

    private static int width(ValueType type) {
        Matcher string = STRING.matcher(type.sqlType());
        if (string.matches()) {
            return Integer.parseInt(string.group(2)) * Collations.maxBytesPerCharacter(type.charset());
        }
        return type.sqlType().startsWith("decimal") ? DECIMAL_BYTES : OTHER_BYTES;
    }

    private void addColumn(StagedColumn column, String invisible) {
        ValueType type = type(column.name());

        parts.add(SqlText.quoteName(column.name())
                + " " + type.sqlType()
                + collation(type)
                + (type.nullable() ? " NULL" : " NOT NULL")
                + (column.invisible() ? invisible : "")
                + (type.document() == ValueType.Document.YES
                        ? " CHECK (json_valid(" + SqlText.quoteName(column.name()) + "))"
                        : ""));
    }

    private static String collation(ValueType type) {
        if (type.collation() != null) {
            return " COLLATE " + SqlText.quoteName(type.collation());
        }
        // MySQL's catalog shows no collation for a binary ENUM or SET.
        return type.form() == Form.LABEL || type.form() == Form.NUMBERED_LABEL ? " CHARSET binary" : "";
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
                    // An index tells an ENUM's invalid value from an empty member, which a comparison does not.
                    || type.form() == Form.NUMBERED_LABEL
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
