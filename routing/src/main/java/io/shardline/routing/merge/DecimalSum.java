package io.shardline.routing.merge;

import io.shardline.protocol.ErrorCode;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** An exact sum, kept in a long for as long as it fits. */
final class DecimalSum implements Summation {
    /** Two numbers of this many digits add up without overflow. */
    private static final int LONG_DIGITS = 18;

    private static final long LONG_LIMIT = 1_000_000_000_000_000_000L;
    private static final int MAX_PRECISION = 65;
    /** The server keeps decimals in words of nine digits. */
    private static final int WORD_DIGITS = 9;

    private final Operand operand;
    private final int column;
    private final int hiddenDigits;

    private boolean any;
    private long unscaled;
    private int scale;
    private BigDecimal carried = BigDecimal.ZERO;

    DecimalSum(Aggregate.Sum sum) {
        operand = sum.result();
        column = operand.column();
        hiddenDigits = sum.hiddenDigits().orElse(Operand.ABSENT);
    }

    @Override
    public void reset() {
        any = false;
        unscaled = 0;
        scale = 0;
        carried = BigDecimal.ZERO;
    }

    @Override
    public void add(Row partial) {
        if (partial.isNull(column)) {
            return;
        }
        if (hiddenDigits != Operand.ABSENT && !partial.isNull(hiddenDigits) && partial.unsigned(hiddenDigits) != 0) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(operand.label()
                    + " adds values that have more digits than the server shows, so ROUND or CAST them first");
        }
        any = true;
        if (partial.end(column) - partial.start(column) > LONG_DIGITS) {
            carried = carried.add(partial.decimal(column));
        } else {
            addShort(partial.bytes(), partial.start(column), partial.end(column));
        }
    }

    private void addShort(byte[] text, int start, int end) {
        boolean negative = text[start] == '-';
        long value = 0;
        int decimals = 0;
        for (int at = negative ? start + 1 : start; at < end; at++) {
            if (text[at] == '.') {
                decimals = end - at - 1;
            } else {
                value = value * 10 + (text[at] - '0');
            }
        }
        if (decimals != scale || Math.abs(unscaled) >= LONG_LIMIT) {
            carried = total();
            unscaled = 0;
            scale = decimals;
        }
        unscaled += negative ? -value : value;
    }

    private BigDecimal total() {
        return carried.add(BigDecimal.valueOf(unscaled, scale));
    }

    @Override
    public void write(RowBuilder result) {
        BigDecimal total = total();
        if (total.precision() > MAX_PRECISION) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.exception("DECIMAL", operand.label());
        }
        if (any) {
            result.setNumber(column, total.toPlainString());
        } else {
            result.setNull(column);
        }
    }

    @Override
    public void writeMean(RowBuilder result, Operand average, int decimals, long count, int divPrecisionIncrement) {
        BigDecimal mean = quotient(total(), count, divPrecisionIncrement).setScale(decimals, RoundingMode.HALF_UP);
        result.setNumber(average.column(), mean.toPlainString());
    }

    /**
     * Divides as the server does: it fills whole words and truncates. Rounding for display comes afterwards, so an
     * average that shows exactly 9 or 18 decimals is never rounded up.
     */
    static BigDecimal quotient(BigDecimal sum, long count, int divPrecisionIncrement) {
        int words = (sum.scale() + divPrecisionIncrement + WORD_DIGITS - 1) / WORD_DIGITS;
        return sum.divide(BigDecimal.valueOf(count), words * WORD_DIGITS, RoundingMode.DOWN);
    }
}
