package io.shardline.routing.placement;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Tokens;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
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

    record Null() implements Literal {}

    record Whole(long value) implements Literal {}

    /** A number with a decimal point, or too large for a long. */
    record Exact(BigDecimal value) implements Literal {}

    /** A number with an exponent, which the server reads as the nearest double. */
    record Approximate(BigDecimal written) implements Literal {}

    record Text(byte[] bytes, CharacterSet charset) implements Literal {}

    /**
     * A hexadecimal or bit string.
     *
     * @param numeric whether every server reads it as a number where one is needed; MariaDB does not for {@code x''}
     */
    record Bytes(byte[] bytes, boolean numeric) implements Literal {}

    /** {@code DATE '...'} or {@code TIMESTAMP '...'}. */
    record Temporal(String text) implements Literal {}
}
