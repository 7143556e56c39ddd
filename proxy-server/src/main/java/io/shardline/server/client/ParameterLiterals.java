package io.shardline.server.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.base.Strings;
import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Writes a prepared statement's parameters as literals of the same type. Whatever the bytes, each stays one value. */
final class ParameterLiterals {
    private static final int MAX_NUMBER_LENGTH = 200;
    private static final int INT_DIGITS = 9;
    private static final int BIGINT_DIGITS = 18;
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,2})?");
    private static final Pattern ZERO_PART = Pattern.compile("\\d{4}-(00|\\d\\d-00)");

    private ParameterLiterals() {}

    /**
     * Borrows {@code out}.
     *
     * @param text the value as {@link io.shardline.protocol.BinaryValues#read} gives it
     */
    static void write(ByteBuf out, ColumnType type, boolean unsigned, byte[] text, Marker.Role role, Dialect dialect) {
        if (role == Marker.Role.ROW_COUNT) {
            out.writeCharSequence(rowCount(text), US_ASCII);
            return;
        }
        switch (type) {
            case TINY, SHORT, YEAR, LONG, INT24, LONGLONG -> {
                if (role == Marker.Role.SELECTED) {
                    out.writeCharSequence(typedInteger(new String(text, US_ASCII), type, unsigned), US_ASCII);
                } else {
                    out.writeBytes(text);
                }
            }
            case FLOAT, DOUBLE -> out.writeCharSequence(real(new String(text, US_ASCII)), US_ASCII);
            case DECIMAL, NEWDECIMAL -> out.writeCharSequence(decimal(checked(DECIMAL, text)), US_ASCII);
            case DATE, NEWDATE -> temporal(out, "DATE", text, dialect);
            case DATETIME, TIMESTAMP -> temporal(out, "TIMESTAMP", text, dialect);
            case TIME -> temporal(out, "TIME", text, dialect);
            case TINY_BLOB, MEDIUM_BLOB, LONG_BLOB, BLOB, GEOMETRY, BIT, VECTOR -> {
                out.writeCharSequence("_binary", US_ASCII);
                SqlText.writeString(out, text, dialect);
            }
            default -> SqlText.writeString(out, text, dialect);
        }
    }

    /** Some drivers send every number as a DOUBLE, or every value as a string. */
    private static String rowCount(byte[] text) {
        BigDecimal count = new BigDecimal(checked(DECIMAL, text));
        if (count.signum() < 0 || count.stripTrailingZeros().scale() > 0) {
            throw ErrorCode.WRONG_ARGUMENTS.exception(PreparedStatement.EXECUTE);
        }
        return count.toBigInteger().toString();
    }

    /** MariaDB takes the type of an integer literal from its length, with any leading zeros. */
    private static String typedInteger(String value, ColumnType type, boolean unsigned) {
        String sign = value.startsWith("-") ? "-" : "";
        int digits = type == ColumnType.LONGLONG ? BIGINT_DIGITS : type == ColumnType.LONG ? INT_DIGITS : 0;
        String padded = sign + Strings.padStart(value.substring(sign.length()), digits - sign.length(), '0');
        return unsigned ? "CAST(" + padded + " AS UNSIGNED)" : padded;
    }

    /** Without a point it would be an integer, whose arithmetic overflows sooner. */
    private static String decimal(String number) {
        String digits = new BigDecimal(number).toPlainString();
        return digits.contains(".") ? digits : digits + ".";
    }

    private static String real(String digits) {
        if (digits.endsWith("N") || digits.endsWith("y")) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.exception("DOUBLE", digits);
        }
        return digits.contains("E") ? digits : digits + "E0";
    }

    private static void temporal(ByteBuf out, String keyword, byte[] text, Dialect dialect) {
        // A typed literal with a zero month or day can be an error where the same parameter is only compared.
        if (!ZERO_PART.matcher(new String(text, US_ASCII)).lookingAt()) {
            out.writeCharSequence(keyword, US_ASCII);
        }
        SqlText.writeString(out, text, dialect);
    }

    private static String checked(Pattern form, byte[] text) {
        String value = text.length > MAX_NUMBER_LENGTH ? "" : new String(text, US_ASCII);
        if (!form.matcher(value).matches()) {
            throw ErrorCode.WRONG_ARGUMENTS.exception(PreparedStatement.EXECUTE);
        }
        return value;
    }
}
