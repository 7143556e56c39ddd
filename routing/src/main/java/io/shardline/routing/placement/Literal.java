package io.shardline.routing.placement;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A constant in a statement, with the type that the server gives it. */
public sealed interface Literal {
    Literal NULL = new Null();

    /** The index after the literal that starts at {@code from}, or {@code from} if none does. */
    static int end(Tokens tokens, int from) {
        return LiteralReader.end(tokens, from);
    }

    /** The literal that these tokens spell; null if they are anything else, or if its value is not certain. */
    static @Nullable Literal read(Tokens tokens, int from, int to, String connectionCollation) {
        return LiteralReader.read(tokens, from, to, connectionCollation);
    }

    static Text text(String value) {
        return new Text(value.getBytes(StandardCharsets.UTF_8), CharacterSet.UTF8MB4);
    }

    /** The literal in ASCII, meaning the same under every sql_mode and character set. */
    String sql();

    record Null() implements Literal {
        @Override
        public String sql() {
            return "NULL";
        }
    }

    record Whole(long value) implements Literal {
        @Override
        public String sql() {
            return Long.toString(value);
        }
    }

    /** A number with a decimal point, or too large for a long. */
    record Exact(BigDecimal value) implements Literal {
        @Override
        public String sql() {
            return value.toPlainString();
        }
    }

    /** A number with an exponent, which the server reads as the nearest double. */
    record Approximate(BigDecimal written) implements Literal {
        @Override
        public String sql() {
            return written.toPlainString() + "e0";
        }
    }

    /**
     * A string.
     *
     * @param collation that of a variable's value, which competes with a column's; null where the column's prevails
     */
    record Text(
            byte[] bytes, CharacterSet charset, @Nullable String collation) implements Literal {
        public Text(byte[] bytes, CharacterSet charset) {
            this(bytes, charset, null);
        }

        @Override
        public String sql() {
            return SqlText.hexString(charset.sqlName(), bytes);
        }
    }

    /**
     * A hexadecimal or bit string.
     *
     * @param numeric whether every server reads it as a number where one is needed; MariaDB does not for {@code x''}
     */
    record Bytes(byte[] bytes, boolean numeric) implements Literal {
        @Override
        public String sql() {
            String digits = HexFormat.of().formatHex(bytes);
            return numeric && bytes.length > 0 ? "0x" + digits : "x'" + digits + "'";
        }
    }

    /** {@code DATE '...'} or {@code TIMESTAMP '...'}. */
    record Temporal(String text) implements Literal {
        @Override
        public String sql() {
            return SqlText.hexString(text);
        }
    }
}
