package io.shardline.migration.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.schema.ColumnSchema;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How the values of one column leave a server and enter another without loss, in a session of {@link ServerPools}. A
 * value is the bytes that {@link #select} gives: a string in the column's own character set, a TIMESTAMP in UTC, an ENUM,
 * SET or BIT as its number, a FLOAT with the digits of a DOUBLE.
 */
public final class Column {
    private static final Set<String> UNLIKE_ASCII = Set.of("ucs2", "utf16", "utf16le", "utf32", "swe7");
    private static final int MAX_LONG_DIGITS = 18;
    private static final int SHOWN_LENGTH = 100;

    private enum Form {
        EXACT,
        APPROXIMATE,
        NUMBERED,
        /** Dates, times, and MariaDB's UUID and INET types. */
        PRINTED,
        TEXT,
        /** MySQL's. MariaDB's is text. */
        JSON,
        BYTES
    }

    private final ColumnSchema schema;
    private final Form form;
    private final String charset;
    private final boolean likeAscii;
    private final @Nullable CharacterSet known;

    public Column(ColumnSchema schema) {
        this.schema = schema;
        this.form = switch (schema.dataType()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" -> Form.EXACT;
            case "float", "double" -> Form.APPROXIMATE;
            case "enum", "set", "bit" -> Form.NUMBERED;
            case "date", "datetime", "timestamp", "time", "uuid", "inet4", "inet6" -> Form.PRINTED;
            case "json" -> schema.charset() == null ? Form.JSON : Form.TEXT;
            default -> schema.charset() == null ? Form.BYTES : Form.TEXT;
        };
        this.charset = form == Form.BYTES ? "binary" : Objects.requireNonNullElse(schema.charset(), "utf8mb4");
        this.likeAscii = form != Form.BYTES && !UNLIKE_ASCII.contains(charset);
        this.known = CharacterSet.named(charset);
    }

    public ColumnSchema schema() {
        return schema;
    }

    public String name() {
        return schema.name();
    }

    /** The declared type, without the display widths that MariaDB prints and MySQL leaves out. */
    public String type() {
        return schema.columnType().replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1");
    }

    /** The quoted name. */
    public String sql() {
        return SqlText.quoteName(schema.name());
    }

    /**
     * The expression whose field {@link #read} takes. CAST would give NULL for a value over max_allowed_packet, and MySQL
     * drops digits whenever it makes a string of a DOUBLE.
     */
    public String select() {
        return switch (form) {
            case APPROXIMATE -> sql() + " + 0e0";
            case NUMBERED -> "CONVERT(CAST(" + sql() + " AS UNSIGNED) USING binary)";
            case PRINTED -> "CONVERT(CONCAT(" + sql() + ") USING binary)";
            case EXACT, TEXT, JSON, BYTES -> "CONVERT(" + sql() + " USING binary)";
        };
    }

    byte @Nullable [] read(ResultSet result, int field) throws SQLException {
        if (form != Form.APPROXIMATE) {
            return result.getBytes(field);
        }
        String number = result.getString(field);
        return number == null ? null : number.getBytes(ISO_8859_1);
    }

    boolean isNumbered() {
        return form == Form.NUMBERED;
    }

    /** Whether a value can take more than 64 KB. */
    boolean isLarge() {
        return (form == Form.TEXT || form == Form.JSON || form == Form.BYTES) && !schema.isString();
    }

    /** Compares with a value. Servers plan no range for {@code >} on an ENUM, but they do for a list. */
    String compare(String operator, byte @Nullable [] value) {
        if (!operator.equals(">") || !schema.dataType().equals("enum")) {
            return sql() + operator + literal(value);
        }
        long atMost = schema.columnType().chars().filter(each -> each == ',').count() + 1;
        return LongStream.rangeClosed(Long.parseLong(literal(value)) + 1, atMost)
                .mapToObj(Long::toString)
                .reduce((some, next) -> some + "," + next)
                .map(later -> sql() + " IN (" + later + ")")
                .orElse("FALSE");
    }

    /** A literal in ASCII that stores this value, and that compares with the column as the value does. */
    public String literal(byte @Nullable [] value) {
        StringBuilder sql = new StringBuilder();
        appendLiteral(sql, value);
        return sql.toString();
    }

    void appendLiteral(StringBuilder sql, byte @Nullable [] value) {
        if (value == null) {
            sql.append("NULL");
        } else if (form == Form.EXACT || form == Form.NUMBERED) {
            sql.append(new String(value, ISO_8859_1));
        } else if (form == Form.APPROXIMATE) {
            String number = new String(value, ISO_8859_1);
            sql.append(number).append(number.contains("e") || number.contains("E") ? "" : "e0");
        } else if (form == Form.JSON) {
            sql.append(JsonNumbers.restored(SqlText.hexString(charset, value), value));
        } else if (likeAscii && isPlain(value)) {
            sql.append('\'').append(new String(value, ISO_8859_1)).append('\'');
        } else {
            sql.append('_').append(charset).append(" x'");
            sql.append(HexFormat.of().formatHex(value)).append('\'');
        }
    }

    private static boolean isPlain(byte[] value) {
        for (byte each : value) {
            if (each < ' ' || each > '~' || each == '\'' || each == '\\') {
                return false;
            }
        }
        return true;
    }

    /** Reads an expression that gives a value's bytes as that value. */
    String fromBytes(String expression, byte[] value) {
        String converted = "CONVERT(" + expression + " USING " + charset + ")";
        return form == Form.JSON ? JsonNumbers.restored(converted, value) : converted;
    }

    /** What a lenient server stores for a string that the ENUM does not list. A strict one refuses it. */
    boolean isInvalidEnum(byte @Nullable [] value) {
        return value != null
                && value.length == 1
                && value[0] == '0'
                && schema.dataType().equals("enum");
    }

    /** The value as the router's placement takes it; null if it cannot. */
    @Nullable
    Literal placing(byte @Nullable [] value) {
        if (value == null) {
            return Literal.NULL;
        }
        if (form != Form.EXACT) {
            return known == null ? null : new Literal.Text(value, known);
        }
        String number = new String(value, ISO_8859_1);
        return number.length() <= MAX_LONG_DIGITS && number.indexOf('.') < 0
                ? new Literal.Whole(Long.parseLong(number))
                : new Literal.Exact(new BigDecimal(number));
    }

    /** The value for people to read, on one line and cut short if it is long. */
    public String show(byte @Nullable [] value) {
        if (value == null) {
            return "NULL";
        }
        byte[] start = Arrays.copyOf(value, Math.min(value.length, SHOWN_LENGTH));
        String text =
                (form == Form.TEXT || form == Form.JSON) && known != null ? new String(start, known.java()) : null;
        String shown = text != null && (form == Form.JSON || text.chars().noneMatch(Character::isISOControl))
                ? "'" + text.replace("'", "''") + "'"
                : literal(start);
        return value.length > SHOWN_LENGTH ? shown + "..." : shown;
    }
}
