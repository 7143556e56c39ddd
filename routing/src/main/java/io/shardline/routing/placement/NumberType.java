package io.shardline.routing.placement;

import io.shardline.routing.lex.Dialect;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The integer types and DECIMAL. */
final class NumberType implements KeyType {
    private static final String NUMBER = "[+-]?(?:\\d{1,65}(?:\\.\\d{0,30})?|\\.\\d{1,30})(?:[eE][+-]?\\d{1,2})?";
    private static final Pattern ONLY_NUMBER = Pattern.compile(NUMBER);
    private static final Pattern SPACED_NUMBER = Pattern.compile(" *+(" + NUMBER + ") *+");
    private static final Pattern LEADING_NUMBER =
            Pattern.compile(" *+(" + NUMBER + ")(?![\\d.eE]).*|(?:[a-zA-Z].*)?", Pattern.DOTALL);

    /** Numbers of up to this many digits stay distinct as doubles. */
    private static final int DOUBLE_DIGITS = 15;

    private static final int MAX_DIGITS = 65;

    private final BigDecimal min;
    private final BigDecimal max;
    private final int scale;
    private final boolean decimal;
    private final long minLong;
    private final long maxLong;

    private NumberType(BigDecimal min, BigDecimal max, int scale, boolean decimal) {
        this.min = min;
        this.max = max;
        this.scale = scale;
        this.decimal = decimal;
        this.minLong = min.max(BigDecimal.valueOf(Long.MIN_VALUE)).longValue();
        this.maxLong = max.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
    }

    static NumberType integer(int bits, boolean unsigned) {
        BigDecimal limit = new BigDecimal(BigInteger.ONE.shiftLeft(unsigned ? bits : bits - 1));
        return new NumberType(unsigned ? BigDecimal.ZERO : limit.negate(), limit.subtract(BigDecimal.ONE), 0, false);
    }

    static NumberType decimal(int precision, int scale, boolean unsigned) {
        BigDecimal max = new BigDecimal(BigInteger.TEN.pow(precision).subtract(BigInteger.ONE), scale);
        return new NumberType(unsigned ? BigDecimal.ZERO : max.negate(), max, scale, true);
    }

    /** Null for a number with more digits than the server keeps. */
    static @Nullable BigDecimal parse(String text) {
        BigDecimal number = ONLY_NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
        return number == null || number.precision() > MAX_DIGITS ? null : number;
    }

    @Override
    public @Nullable Nearest compared(Literal literal, Dialect dialect) {
        if (literal instanceof Literal.Whole whole) {
            return Nearest.exactly(new Key.Whole(whole.value()));
        }
        BigDecimal value = value(literal, SPACED_NUMBER);
        if (value == null) {
            return null;
        }
        BigDecimal floor = value.setScale(scale, RoundingMode.FLOOR);
        // MySQL may compare a number with a string as doubles, where MariaDB uses decimals.
        boolean asDoubles = literal instanceof Literal.Approximate
                || (literal instanceof Literal.Text && !dialect.version().mariaDb());
        if (asDoubles && floor.precision() > DOUBLE_DIGITS) {
            return null;
        }
        return new Nearest(Key.of(floor), Key.of(value.setScale(scale, RoundingMode.CEILING)));
    }

    @Override
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        if (literal instanceof Literal.Whole whole && whole.value() >= minLong && whole.value() <= maxLong) {
            return new Key.Whole(whole.value());
        }
        BigDecimal value = value(literal, LEADING_NUMBER);
        if (value != null && literal instanceof Literal.Approximate) {
            if (!decimal) {
                value = new BigDecimal(Math.rint(value.doubleValue()));
            } else if (value.precision() > DOUBLE_DIGITS) {
                return null;
            }
        }
        return value == null
                ? null
                : Key.of(value.setScale(scale, RoundingMode.HALF_UP).max(min).min(max));
    }

    private static @Nullable BigDecimal value(Literal literal, Pattern inText) {
        if (literal instanceof Literal.Whole whole) {
            return BigDecimal.valueOf(whole.value());
        }
        if (literal instanceof Literal.Exact exact) {
            return exact.value();
        }
        if (literal instanceof Literal.Approximate approximate) {
            return approximate.written();
        }
        if (literal instanceof Literal.Bytes bits && bits.numeric() && bits.bytes().length < Long.BYTES) {
            return new BigDecimal(new BigInteger(1, bits.bytes()));
        }
        if (literal instanceof Literal.Text text) {
            Matcher number = inText.matcher(new String(text.bytes(), StandardCharsets.ISO_8859_1));
            if (number.matches()) {
                return number.group(1) == null ? BigDecimal.ZERO : parse(number.group(1));
            }
        }
        return null;
    }

    @Override
    public Key implicitDefault() {
        return new Key.Whole(0);
    }

    @Override
    public String family() {
        return "number";
    }

    @Override
    public boolean holdsIntegers() {
        return scale == 0;
    }
}
