package io.shardline.routing.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.ColumnSchema;
import org.jspecify.annotations.Nullable;

/** Writes fields as literals that an INSERT stores as LOAD DATA stores the fields. Each method borrows its buffer. */
final class FieldLiterals {
    private static final int LONG_DIGITS = 18;
    private static final byte[] BINARY = "_binary".getBytes(US_ASCII);
    private static final byte[] NEVER_NULL_EMPTY = " x''".getBytes(US_ASCII);

    private final Dialect dialect;
    private final String charset;
    private final byte[] introducer;

    /** @param charset the file's, as the server names it */
    FieldLiterals(Dialect dialect, String charset) {
        this.dialect = dialect;
        this.charset = charset;
        this.introducer = ("_" + charset).getBytes(US_ASCII);
    }

    static boolean isAscii(byte[] text) {
        for (byte next : text) {
            if (next < 0) {
                return false;
            }
        }
        return true;
    }

    /** @param numeric whether the column is an integer or DECIMAL */
    void writeFor(ColumnSchema column, boolean numeric, byte[] field, ByteBuf out) {
        if (numeric && isInteger(field)) {
            // Without quotes, both the proxy and the server read it sooner.
            out.writeBytes(field);
        } else if (field.length > 0 && isAscii(field)) {
            SqlText.writeString(out, field, dialect);
        } else {
            // Bytes that need no conversion are checked by the column, which only warns of bad ones.
            boolean converted = column.charset() != null && !column.charset().equals(charset);
            writeString(converted ? introducer : BINARY, field, out);
        }
    }

    /**
     * A value of the type and coercibility that a user variable has once it holds this field.
     *
     * @param exact whether bytes that are no character must be an error, and not a question mark
     */
    void writeVariable(byte @Nullable [] field, boolean exact, ByteBuf out) {
        out.writeCharSequence("CONVERT(", US_ASCII);
        if (field == null) {
            out.writeCharSequence("NULL", US_ASCII);
        } else {
            writeString(exact ? introducer : BINARY, field, out);
        }
        out.writeCharSequence(" USING " + charset + ")", US_ASCII);
    }

    private void writeString(byte[] prefix, byte[] field, ByteBuf out) {
        out.writeBytes(prefix);
        if (field.length == 0 && dialect.has(SqlMode.EMPTY_STRING_IS_NULL)) {
            out.writeBytes(NEVER_NULL_EMPTY);
        } else {
            SqlText.writeString(out, field, dialect);
        }
    }

    private static boolean isInteger(byte[] field) {
        int from = field.length > 1 && field[0] == '-' && field[1] != '0' ? 1 : 0;
        for (int at = from; at < field.length; at++) {
            if (field[at] < '0' || field[at] > '9') {
                return false;
            }
        }
        return field.length > 0 && field.length <= LONG_DIGITS;
    }
}
