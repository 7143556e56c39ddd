package io.shardline.routing.placement;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * One column's value in canonical form: values that the server holds equal have equal keys. Only keys of one column
 * type are compared, and NULL sorts first.
 */
public sealed interface Key extends Comparable<Key> {
    /** Part of the stored format. */
    long hash();

    /** A number, not negative, that is equal for equal keys. */
    default int slot() {
        return (int) hash() & Integer.MAX_VALUE;
    }

    /** The key as a fingerprint shows it. */
    String canonical();

    @Override
    default int compareTo(Key other) {
        if (this instanceof Whole left && other instanceof Whole right) {
            return Long.compare(left.value, right.value);
        }
        if (this instanceof Weights left && other instanceof Weights right) {
            return left.comparePadded(right);
        }
        if (this instanceof Null || other instanceof Null) {
            return Boolean.compare(other instanceof Null, this instanceof Null);
        }
        return decimal(this).compareTo(decimal(other));
    }

    static Key of(BigDecimal number) {
        BigDecimal plain = number.stripTrailingZeros();
        return plain.scale() <= 0 && plain.toBigInteger().bitLength() < Long.SIZE
                ? new Whole(plain.longValue())
                : new Decimal(plain);
    }

    private static BigDecimal decimal(Key number) {
        return number instanceof Whole whole ? BigDecimal.valueOf(whole.value) : ((Decimal) number).value;
    }

    /** SplitMix64. */
    private static long mix(long value) {
        long bits = value + 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }

    /** FNV-1a, whose high bits need mixing. */
    private static long mix(byte[] bytes) {
        long bits = 0xCBF29CE484222325L;
        for (byte each : bytes) {
            bits = (bits ^ (each & 0xFF)) * 0x100000001B3L;
        }
        return mix(bits);
    }

    record Null() implements Key {
        static final Key KEY = new Null();

        @Override
        public long hash() {
            return 0;
        }

        @Override
        public String canonical() {
            return "NULL";
        }
    }

    /** An integer that fits a long, or a date and time in microseconds since 1970. */
    record Whole(long value) implements Key {
        @Override
        public long hash() {
            return mix(value);
        }

        @Override
        public String canonical() {
            return Long.toString(value);
        }
    }

    /** Any other number, without trailing zeros. */
    record Decimal(BigDecimal value) implements Key {
        @Override
        public long hash() {
            return mix(canonical().getBytes(StandardCharsets.US_ASCII));
        }

        @Override
        public String canonical() {
            return value.toPlainString();
        }
    }

    /** A string's collation weights, without the trailing repeats of {@code pad}. */
    record Weights(byte[] bytes, byte[] pad) implements Key {
        static Weights trimmed(byte[] bytes, int length, byte[] pad) {
            int end = length;
            while (end >= pad.length && Arrays.equals(bytes, end - pad.length, end, pad, 0, pad.length)) {
                end -= pad.length;
            }
            return new Weights(end == bytes.length ? bytes : Arrays.copyOf(bytes, end), pad);
        }

        private int comparePadded(Weights other) {
            for (int at = 0; at < Math.max(bytes.length, other.bytes.length); at++) {
                int difference = padded(at) - other.padded(at);
                if (difference != 0) {
                    return difference;
                }
            }
            return 0;
        }

        private int padded(int at) {
            return (at < bytes.length ? bytes[at] : pad[(at - bytes.length) % pad.length]) & 0xFF;
        }

        @Override
        public long hash() {
            return mix(bytes);
        }

        @Override
        public String canonical() {
            return "x'" + HexFormat.of().formatHex(bytes) + "'";
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Weights that && Arrays.equals(bytes, that.bytes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(bytes);
        }
    }
}
