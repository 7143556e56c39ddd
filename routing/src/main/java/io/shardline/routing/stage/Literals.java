package io.shardline.routing.stage;

import com.google.common.primitives.Bytes;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes stored values as ASCII SQL that means the same under every sql_mode and client character set. */
public final class Literals {
    static final String MISFIT = "a gathered value does not fit the type that it came with";

    /** Those in which a byte below 128 is not that ASCII character. */
    private static final Set<String> NOT_ASCII = Set.of("ucs2", "utf16", "utf16le", "utf32", "swe7");

    private final Form form;
    private final String charset;

    Literals(Form form, String charset) {
        this.form = form;
        this.charset = charset;
    }

    /** For a column of any stored result, selected as it is. Storing its literal is storing the value. */
    public static Literals of(ColumnDefinition column, Dialect dialect) {
        String collation = Collations.name(column.collation(), dialect.version());
        if (collation == null) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "the collation number " + column.collation() + " is unknown");
        }
        return new Literals(Form.of(column, dialect.version().mariaDb()), Collations.charsetOf(collation));
    }

    /** See {@link ValueType#literal}. */
    public String literal(byte @Nullable [] value) {
        if (value == null) {
            return "NULL";
        }
        return switch (form) {
            case EXACT -> ascii(numeral(value));
            case BIT_DIGITS -> isDigits(value) ? ascii(value) : new BigInteger(1, value).toString();
            case DOUBLE, FLOAT -> approximate(value);
            case BIT_BYTES -> new BigInteger(1, value).toString();
            case TEXT, LABEL -> text(charset, value);
            case NUMBERED_LABEL -> text(charset, label(value));
            case BYTES -> "x'" + HexFormat.of().formatHex(value) + "'";
            case JSON -> "CAST(" + text("utf8mb4", value) + " AS JSON)";
            // Under SET NAMES binary, a bare string would be taken for the type's own bytes.
            case PRINTED -> "_ascii" + quoted(ascii(value));
            case TIME -> "TIME" + quoted(ascii(value));
            case DATE -> temporal("DATE", ascii(value));
            case DATETIME -> temporal("TIMESTAMP", ascii(value));
            case TIMESTAMP -> temporal("TIMESTAMP", local(Instant.of(value)));
        };
    }

    String charset() {
        return charset;
    }

    /** What is written without quotes or escapes is checked, since a column may have changed its type meanwhile. */
    static byte[] numeral(byte[] value) {
        for (byte next : value) {
            if ((next < '0' || next > '9') && next != '.' && next != '-' && next != '+' && next != 'e' && next != 'E') {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(MISFIT);
            }
        }
        return value;
    }

    static boolean isDigits(byte[] value) {
        return ascii(value).chars().allMatch(next -> next >= '0' && next <= '9');
    }

    static String ascii(byte[] value) {
        return new String(value, StandardCharsets.US_ASCII);
    }

    static String approximate(byte[] value) {
        String digits = ascii(numeral(value));
        return digits.indexOf('e') < 0 && digits.indexOf('E') < 0 ? digits + "e0" : digits;
    }

    /** The number of a {@link Form#NUMBERED_LABEL}. */
    static String number(byte[] value) {
        return ascii(numeral(Arrays.copyOf(value, Bytes.indexOf(value, (byte) ':'))));
    }

    /** The label of a {@link Form#NUMBERED_LABEL}. */
    static byte[] label(byte[] value) {
        return Arrays.copyOfRange(value, Bytes.indexOf(value, (byte) ':') + 1, value.length);
    }

    private static String text(String charset, byte[] value) {
        // MySQL warns of utf8mb3, whose bytes mean the same in utf8mb4.
        String named = charset.startsWith("utf8") ? "utf8mb4" : charset;
        return isPlain(named, value) ? "_" + named + "'" + ascii(value) + "'" : SqlText.hexString(named, value);
    }

    /** The empty string is not, because of EMPTY_STRING_IS_NULL. */
    private static boolean isPlain(String charset, byte[] value) {
        for (byte next : value) {
            if (next < ' ' || next == '\'' || next == '\\') {
                return false;
            }
        }
        return value.length > 0 && !NOT_ASCII.contains(charset);
    }

    private static String local(Instant instant) {
        if (!instant.readsBack()) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "the TIMESTAMP '" + instant.local() + "' " + Instant.AMBIGUOUS);
        }
        return instant.local();
    }

    /** A typed literal that is no day of the calendar is an error under some modes, whatever is done with it. */
    private static String temporal(String type, String text) {
        return (isRealDay(text) ? type : "") + quoted(text);
    }

    static String quoted(String text) {
        if (text.indexOf('\'') >= 0 || text.indexOf('\\') >= 0) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(MISFIT);
        }
        return "'" + text + "'";
    }

    private static boolean isRealDay(String text) {
        int year = Integer.parseInt(text, 0, 4, 10);
        int month = Integer.parseInt(text, 5, 7, 10);
        int day = Integer.parseInt(text, 8, 10, 10);
        return year > 0 && month > 0 && YearMonth.of(year, month).isValidDay(day);
    }
}
