package io.shardline.server.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,2})?");
    private static final Pattern DIGITS = Pattern.compile("\\d+");
    private static final Pattern ZERO_PART = Pattern.compile("\\d{4}-(00|\\d\\d-00)");

    private ParameterLiterals() {}

    /**
     * Borrows {@code out}.
     *
     * @param text the value as {@link io.shardline.protocol.BinaryValues#read} gives it
     * @param rowCount whether it is an argument of LIMIT, where only digits can stand
     */
    static void write(ByteBuf out, ColumnType type, byte[] text, boolean rowCount, Dialect dialect) {
        if (rowCount) {
            out.writeCharSequence(checked(DIGITS, text), US_ASCII);
            return;
        }
        switch (type) {
            case TINY, SHORT, YEAR, LONG, INT24, LONGLONG -> out.writeBytes(text);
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
