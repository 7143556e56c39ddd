package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardline.migration.table.Column;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column of both sides, and the SQL that gives its equal values equal bytes, whatever the two types. */
record ColumnPair(ColumnSchema source, ColumnSchema target) {
    private static final String UNICODE = "utf8mb4";
    private static final Pattern SCALE = Pattern.compile("(?:decimal\\(\\d+,|(?:datetime|timestamp|time)\\()(\\d+)\\)");
    private static final Pattern SHORT_STRING = Pattern.compile("(var)?(char|binary)|enum|set|uuid|inet[46]");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e[-+]?\\d+)?");
    private static final Pattern TEMPORAL = Pattern.compile("-?\\d+[-:][-\\d:. ]+");

    /**
     * MySQL cuts a double's text to 22 characters. Without its sign, and scaled exactly to 0.001 or more, each has all its
     * digits within those, and is spelled as MariaDB does.
     */
    private static final String FLOAT_FIELDS = "SIGN(%1$s), CASE WHEN ABS(%1$s) >= 1e-3 THEN CONCAT('a', ABS(%1$s))"
            + " WHEN ABS(%1$s) >= 1e-100 THEN CONCAT('b', ABS(%1$s) * POW(2, 340))"
            + " ELSE CONCAT('c', ABS(%1$s) * POW(2, 535) * POW(2, 535)) END";

    String name() {
        return source.name();
    }

    ColumnSchema on(Side side) {
        return side.of(source, target);
    }

    String quoted(Side side) {
        return SqlText.quoteName(on(side).name());
    }

    /** Types that have nothing else in common are compared as strings. */
    Family family() {
        Family left = Family.of(source);
        Family right = Family.of(target);
        if (left == right) {
            return left;
        }
        if (left.isNumber() && right.isNumber()) {
            return Family.FLOAT;
        }
        return left == Family.BINARY || right == Family.BINARY ? Family.BINARY : Family.TEXT;
    }

    boolean isNullable() {
        return source.nullable() || target.nullable();
    }

    /** Such a value is hashed by itself, as CONCAT gives NULL past {@code max_allowed_packet}. */
    boolean isLarge() {
        return isLarge(source) || isLarge(target);
    }

    private static boolean isLarge(ColumnSchema column) {
        return Family.of(column).isString()
                && !SHORT_STRING.matcher(column.dataType()).matches();
    }

    /** MySQL stores JSON parsed and prints it in its own way, which no function of MariaDB imitates. */
    boolean isJsonOfTwoSpellings() {
        return family() == Family.TEXT && isParsedJson(source) != isParsedJson(target);
    }

    private static boolean isParsedJson(ColumnSchema column) {
        return column.columnType().equals("json");
    }

    /** Whether a bound on this column selects the same values on both sides, and ORDER BY agrees with it. */
    boolean hasOneOrder() {
        return switch (family()) {
            case EXACT -> !hasType("bit") && !hasType("year");
            case MOMENT, TIME -> source.columnType().equals(target.columnType());
            case FLOAT -> false;
            case TEXT, BINARY ->
                (source.isString() && target.isString() && Objects.equals(source.collation(), target.collation()))
                        || (source.dataType().equals("uuid")
                                && target.dataType().equals("uuid"));
        };
    }

    private boolean hasType(String type) {
        return source.dataType().equals(type) || target.dataType().equals(type);
    }

    /** An expression whose text is the same on both sides. Sessions are in UTC, which settles TIMESTAMP. */
    String value(Side side) {
        ColumnSchema column = on(side);
        String name = quoted(side);
        // A FLOAT's own text has six digits. The addition also turns -0 into 0.
        return switch (family() == Family.FLOAT ? Family.FLOAT : Family.of(column)) {
            case FLOAT -> "(" + name + " + 0e0)";
            case EXACT ->
                padded(column.columnType().matches("bit.*|year.*|.*zerofill") ? "(" + name + " + 0)" : name, side);
            case MOMENT, TIME -> padded(name, side);
            case TEXT -> keepsBytes() || UNICODE.equals(column.charset()) ? name : unicode(name);
            case BINARY -> name;
        };
    }

    /** In one character set the stored bytes are compared, since a conversion can give two of them one character. */
    private boolean keepsBytes() {
        return family() == Family.BINARY
                || (source.charset() != null && source.charset().equals(target.charset()));
    }

    private static String unicode(String text) {
        return "CONVERT(" + text + " USING " + UNICODE + ")";
    }

    /** Adds the zeros that the other side's finer type prints. A CAST could overflow, or refuse a zero date. */
    private String padded(String value, Side side) {
        if (family().isString()) {
            return value;
        }
        int own = scale(on(side));
        int lacking = scale(on(side.other())) - own;
        String zeros = (on(side).dataType().equals("date")
                                && !on(side.other()).dataType().equals("date")
                        ? " 00:00:00"
                        : "")
                + (lacking > 0 ? (own == 0 ? "." : "") + "0".repeat(lacking) : "");
        return zeros.isEmpty() ? value : "CONCAT(" + value + ", '" + zeros + "')";
    }

    private static int scale(ColumnSchema column) {
        Matcher scale = SCALE.matcher(column.columnType());
        return scale.lookingAt() ? Integer.parseInt(scale.group(1)) : 0;
    }

    /** The value as a short binary string. A float stays one, as only a result's own text has all its digits on MySQL. */
    String bytes(Side side) {
        return family() == Family.FLOAT
                ? value(side)
                : "CAST(" + (isLarge() ? "SHA2(" + value(side) + ", 256)" : value(side)) + " AS BINARY)";
    }

    /** Reads a field that {@link #bytes} gave. */
    byte @Nullable [] read(ResultSet row, int field) throws SQLException {
        if (family() != Family.FLOAT) {
            return row.getBytes(field);
        }
        String text = row.getString(field);
        return text == null ? null : text.getBytes(ISO_8859_1);
    }

    /** Arguments of CONCAT_WS, which skips NULL, from which the value could be read back. */
    String field(Side side) {
        if (family().isString() && !isLarge()) {
            String length = "LENGTH(" + value(side) + ")";
            return (isNullable() ? "IFNULL(" + length + ", -1)" : length) + ", " + bytes(side);
        }
        // ISNULL is also true of a zero date in a NOT NULL column.
        String flag = isNullable() ? quoted(side) + " <=> NULL, " : "";
        if (family() == Family.FLOAT) {
            return flag + FLOAT_FIELDS.formatted(value(side));
        }
        return flag + (isLarge() ? bytes(side) : value(side));
    }

    /** The value in UTF-8, or in its own bytes if the pair is binary. */
    String readable(Side side) {
        return family() == Family.BINARY ? value(side) : unicode(value(side));
    }

    /** What this side's column is compared with to find these {@link #bytes}; NULL if its type cannot hold them. */
    String literal(Side side, byte[] bytes) {
        ColumnSchema column = on(side);
        String text = new String(bytes, ISO_8859_1);
        return switch (Family.of(column)) {
            case EXACT, FLOAT -> NUMBER.matcher(text).matches() ? text : "NULL";
            case MOMENT, TIME -> TEMPORAL.matcher(text).matches() ? "'" + text + "'" : "NULL";
            case BINARY -> "X'" + HexFormat.of().formatHex(bytes) + "'";
            case TEXT -> textLiteral(column, bytes);
        };
    }

    private String textLiteral(ColumnSchema column, byte[] bytes) {
        if (keepsBytes() || column.charset() == null || UNICODE.equals(column.charset())) {
            return new Column(asText(column)).literal(bytes);
        }
        // A bare literal with a character that the column cannot hold would be an error.
        return "CONVERT(" + SqlText.hexString(UNICODE, bytes) + " USING " + column.charset() + ") COLLATE "
                + column.collation();
    }

    /** The source's column as a repair carries it. The number of an ENUM or SET means something only in its own list. */
    ColumnSchema carried() {
        return source.dataType().matches("enum|set") && !source.columnType().equals(target.columnType())
                ? asText(source)
                : source;
    }

    private static ColumnSchema asText(ColumnSchema column) {
        return like(column, "varchar", column.nullable());
    }

    static ColumnSchema like(ColumnSchema column, String dataType, boolean nullable) {
        return new ColumnSchema(
                column.name(),
                dataType,
                column.columnType(),
                column.charset(),
                column.collation(),
                nullable,
                column.defaultValue(),
                column.autoIncrement(),
                column.invisible(),
                column.generated(),
                column.onUpdate());
    }
}
