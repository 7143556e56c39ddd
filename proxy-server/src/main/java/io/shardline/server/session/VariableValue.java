package io.shardline.server.session;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Literal;
import io.shardline.server.backend.CollectedRows;
import io.shardline.server.backend.Settings;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * A user variable's value, read back from the connection that assigned it.
 *
 * @param sql gives the same value, type and collation on any other connection
 * @param literal null for text in a character set that no client can have
 */
public record VariableValue(String sql, @Nullable Literal literal) {
    /** That of a variable which was never set. */
    public static final VariableValue UNSET = new VariableValue(Settings.NULL, Literal.NULL);

    static final int COLUMNS = 4;

    private static final VariableValue NULL_DECIMAL = typedNull("CAST(NULL AS DECIMAL)");
    private static final VariableValue NULL_DOUBLE = typedNull("NULL + 0e0");

    /** The {@link #COLUMNS} that {@link #of} reads. */
    static String columns(String variable) {
        return String.join(
                ", ",
                variable,
                binary(variable),
                binary("CHARSET(" + variable + ")"),
                binary("COLLATION(" + variable + ")"));
    }

    /** Binary strings are not converted to the session's result character set. */
    public static String binary(String expression) {
        return "CAST(" + expression + " AS BINARY)";
    }

    static VariableValue of(CollectedRows rows, int first) {
        byte[] bytes = rows.bytes(0, first + 1);
        ColumnDefinition column = rows.column(first);
        String digits = bytes == null ? "" : new String(bytes, StandardCharsets.ISO_8859_1);
        return switch (column.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG -> integer(digits, column.has(ColumnDefinition.UNSIGNED));
            case DECIMAL, NEWDECIMAL ->
                bytes == null
                        ? NULL_DECIMAL
                        : new VariableValue(
                                digits.contains(".") ? digits : "CAST(" + digits + " AS DECIMAL(65))",
                                new Literal.Exact(new BigDecimal(digits)));
            case FLOAT, DOUBLE ->
                bytes == null
                        ? NULL_DOUBLE
                        : new VariableValue(
                                digits.contains("e") ? digits : digits + "e0",
                                new Literal.Approximate(new BigDecimal(digits)));
            default -> string(bytes, rows.text(0, first + 2), rows.text(0, first + 3));
        };
    }

    private static VariableValue integer(String digits, boolean unsigned) {
        if (digits.isEmpty()) {
            return typedNull(unsigned ? "CAST(NULL AS UNSIGNED)" : "CAST(NULL AS SIGNED)");
        }
        if (!unsigned) {
            return of(Long.parseLong(digits));
        }
        return unsigned(Long.parseUnsignedLong(digits));
    }

    public static VariableValue of(long value) {
        return new VariableValue(Long.toString(value), new Literal.Whole(value));
    }

    /** Text as a server's own messages have it. */
    public static VariableValue of(String text) {
        return string(text.getBytes(StandardCharsets.UTF_8), "utf8mb3", "utf8mb3_general_ci");
    }

    public static VariableValue ascii(String text, String collation) {
        return string(text.getBytes(StandardCharsets.US_ASCII), collation.replaceFirst("_.*", ""), collation);
    }

    static VariableValue unsigned(long value) {
        return new VariableValue(
                SessionValues.unsigned(value),
                value >= 0
                        ? new Literal.Whole(value)
                        : new Literal.Exact(new BigDecimal(Long.toUnsignedString(value))));
    }

    private static VariableValue string(byte @Nullable [] bytes, String charset, String collation) {
        if (bytes == null) {
            return typedNull("CONVERT(NULL USING " + charset + ")");
        }
        CharacterSet known = CharacterSet.named(charset);
        return new VariableValue(
                SqlText.hexString(charset, bytes) + " COLLATE " + SqlText.quoteName(collation),
                known == null ? null : new Literal.Text(bytes, known, collation));
    }

    private static VariableValue typedNull(String sql) {
        return new VariableValue(sql, Literal.NULL);
    }

    /** NULL, of this value's type. */
    public VariableValue nulled() {
        if (literal instanceof Literal.Whole) {
            return integer("", false);
        } else if (literal instanceof Literal.Exact) {
            return NULL_DECIMAL;
        } else if (literal instanceof Literal.Approximate) {
            return NULL_DOUBLE;
        }
        return literal instanceof Literal.Null ? this : UNSET;
    }

    /** The value as a client would see it. */
    public String text() {
        if (literal instanceof Literal.Text text) {
            return new String(text.bytes(), text.charset().java());
        }
        if (literal == null) {
            throw ErrorCode.UNSUPPORTED.exception("this use of text in ucs2, utf16 or another rare character set");
        }
        return literal.sql();
    }
}
