package io.shardline.routing.merge;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;

/** Compares numbers as the server prints them, without parsing them, and prints doubles as the server does. */
final class NumberText {
    /** DBL_DIG: a decimal of up to this many digits survives the trip through a double. */
    private static final int SAFE_DIGITS = 15;

    private static final long MAX_RANK = Long.MAX_VALUE / 10 * 10;

    private NumberText() {}

    /**
     * Compares two values of one fixed format: an optional minus, then a part of varying width, perhaps zero-filled,
     * then a part of fixed width. Integers and TIME values are such.
     */
    static int compareFixed(Row left, Row right, int column) {
        byte[] a = left.bytes();
        byte[] b = right.bytes();
        int aAt = left.start(column);
        int bAt = right.start(column);
        boolean negative = a[aAt] == '-';
        if (negative != (b[bAt] == '-')) {
            return negative ? -1 : 1;
        }
        int aEnd = left.end(column);
        int bEnd = right.end(column);
        aAt = firstSignificant(a, aAt, aEnd);
        bAt = firstSignificant(b, bAt, bEnd);
        int order = (aEnd - aAt) - (bEnd - bAt);
        while (order == 0 && aAt < aEnd) {
            order = a[aAt++] - b[bAt++];
        }
        return negative ? -order : order;
    }

    /** A number that never falls as such a value rises. It is the same for all that have too many digits. */
    static long rankFixed(Row row, int column) {
        byte[] text = row.bytes();
        int end = row.end(column);
        long rank = 0;
        for (int at = row.start(column); at < end; at++) {
            int digit = text[at] - '0';
            if (digit >= 0 && digit <= 9) {
                rank = rank < MAX_RANK / 10 ? rank * 10 + digit : MAX_RANK;
            }
        }
        return text[row.start(column)] == '-' ? -rank : rank;
    }

    private static int firstSignificant(byte[] text, int from, int end) {
        int at = from;
        // '-' and '.' are the only characters of a number below '0'.
        while (at < end && text[at] <= '0') {
            at++;
        }
        return at;
    }

    /** Compares numbers of any scale, with or without an exponent. */
    static int compare(Row left, int leftColumn, Row right, int rightColumn) {
        byte[] a = left.bytes();
        byte[] b = right.bytes();
        int aStart = left.start(leftColumn);
        int bStart = right.start(rightColumn);
        int aEnd = left.end(leftColumn);
        int bEnd = right.end(rightColumn);
        if (Arrays.equals(a, aStart, aEnd, b, bStart, bEnd)) {
            return 0;
        }
        int aAt = firstSignificant(a, aStart, aEnd);
        int bAt = firstSignificant(b, bStart, bEnd);
        int aSign = aAt == aEnd ? 0 : a[aStart] == '-' ? -1 : 1;
        int bSign = bAt == bEnd ? 0 : b[bStart] == '-' ? -1 : 1;
        if (aSign != bSign || aSign == 0) {
            return aSign - bSign;
        }
        int order = magnitude(a, aStart, aAt, aEnd) - magnitude(b, bStart, bAt, bEnd);
        return aSign * (order != 0 ? order : compareDigits(a, aAt, aEnd, b, bAt, bEnd));
    }

    /** The power of ten of the first significant digit. */
    private static int magnitude(byte[] text, int start, int significant, int end) {
        int point = start;
        while (point < end && text[point] != '.' && !isExponent(text[point])) {
            point++;
        }
        int exponent = point;
        while (exponent < end && !isExponent(text[exponent])) {
            exponent++;
        }
        int power = 0;
        boolean negative = false;
        for (int at = exponent + 1; at < end; at++) {
            if (text[at] == '-') {
                negative = true;
            } else {
                power = power * 10 + (text[at] - '0');
            }
        }
        return (significant < point ? point - significant - 1 : point - significant) + (negative ? -power : power);
    }

    /** A double that came through the binary protocol has a capital. */
    private static boolean isExponent(byte character) {
        return character == 'e' || character == 'E';
    }

    private static int compareDigits(byte[] a, int aFrom, int aEnd, byte[] b, int bFrom, int bEnd) {
        int aAt = aFrom;
        int bAt = bFrom;
        while (true) {
            aAt += aAt < aEnd && a[aAt] == '.' ? 1 : 0;
            bAt += bAt < bEnd && b[bAt] == '.' ? 1 : 0;
            boolean aMore = aAt < aEnd && !isExponent(a[aAt]);
            boolean bMore = bAt < bEnd && !isExponent(b[bAt]);
            int order = (aMore ? a[aAt++] : '0') - (bMore ? b[bAt++] : '0');
            if (order != 0 || !(aMore || bMore)) {
                return order;
            }
        }
    }

    /** The server's {@code my_gcvt}: the fewest digits that identify the value, with an exponent if it is extreme. */
    static String floating(double value) {
        BigDecimal shortest = shortest(value);
        int point = shortest.precision() - shortest.scale();
        if (point > -SAFE_DIGITS && (point <= SAFE_DIGITS || shortest.scale() > 0)) {
            return shortest.toPlainString();
        }
        return shortest.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
    }

    /** The server's {@code my_fcvt}, for a DOUBLE whose type fixes its decimals. */
    static String fixed(double value, int decimals) {
        BigDecimal shortest = shortest(value);
        BigDecimal digits = shortest.scale() <= decimals ? shortest : new BigDecimal(value);
        BigDecimal rounded = digits.setScale(decimals, RoundingMode.HALF_EVEN);
        return (value < 0 && rounded.signum() == 0 ? "-" : "") + rounded.toPlainString();
    }

    /** Java 17's {@code Double.toString} sometimes prints more digits than it needs, or not the nearest ones. */
    private static BigDecimal shortest(double value) {
        BigDecimal quick = BigDecimal.valueOf(value).stripTrailingZeros();
        if (quick.precision() <= SAFE_DIGITS) {
            return quick;
        }
        BigDecimal exact = new BigDecimal(value);
        for (int digits = SAFE_DIGITS; ; digits++) {
            BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
            if (rounded.doubleValue() == value) {
                return rounded.stripTrailingZeros();
            }
        }
    }
}
