package io.shardline.routing.placement;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * CHAR and VARCHAR, or BINARY and VARBINARY. Trailing spaces (zero bytes, for binary) are never part of a key, since
 * the fixed-length types add and remove them.
 *
 * @param collation null for the binary types
 */
record StringType(int length, @Nullable Collation collation) implements KeyType {
    private static final byte[] ZERO = {0};
    private static final BigDecimal PLAIN_DOUBLE_LIMIT = new BigDecimal("1e14");

    @Override
    public @Nullable Nearest compared(Literal literal, Dialect dialect) {
        if (literal instanceof Literal.Text text
                && text.collation() != null
                && !text.collation().equals(collation == null ? "binary" : collation.name())) {
            return null;
        }
        // A number makes the server compare as numbers, and '7', '007' and '7a' all equal 7.
        Key key = key(literal, Integer.MAX_VALUE);
        return key == null ? null : Nearest.exactly(key);
    }

    @Override
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        String number = printed(literal);
        if (number == null) {
            return key(literal, length);
        }
        return number.length() > length ? null : key(Literal.text(number), length);
    }

    private static @Nullable String printed(Literal literal) {
        if (literal instanceof Literal.Whole whole) {
            return Long.toString(whole.value());
        }
        // Zero is left out because its sign may be printed.
        if (literal instanceof Literal.Exact exact && exact.value().signum() != 0) {
            return exact.value().toPlainString();
        }
        if (literal instanceof Literal.Approximate approximate) {
            BigDecimal value = approximate.written().stripTrailingZeros();
            boolean plain =
                    value.signum() != 0 && value.scale() <= 0 && value.abs().compareTo(PLAIN_DOUBLE_LIMIT) < 0;
            return plain ? value.toPlainString() : null;
        }
        return null;
    }

    private @Nullable Key key(Literal literal, int limit) {
        if (literal instanceof Literal.Text text) {
            return key(text.bytes(), text.charset(), limit);
        }
        return literal instanceof Literal.Bytes bits ? key(bits.bytes(), CharacterSet.BINARY, limit) : null;
    }

    private @Nullable Key key(byte[] bytes, CharacterSet charset, int limit) {
        if (collation == null) {
            return Key.Weights.trimmed(bytes, Math.min(bytes.length, limit), ZERO);
        }
        // The column's collation outranks a binary literal, whose bytes are then read in its character set.
        int[] characters = Characters.decode(bytes, charset == CharacterSet.BINARY ? collation.charset() : charset);
        return characters == null ? null : collation.weigh(characters, Math.min(characters.length, limit));
    }

    /** Whether keys sort as the server sorts the values. Under NO PAD {@code 'a'} is before {@code 'a\t'}. */
    boolean keepsOrder() {
        return collation == null || collation.padsSpace();
    }

    @Override
    public Key implicitDefault() {
        return collation == null ? new Key.Weights(new byte[0], ZERO) : collation.empty();
    }

    @Override
    public String family() {
        return collation == null ? "binary" : "text:" + collation.name() + ":" + collation.digest();
    }
}
