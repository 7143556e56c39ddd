package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;

/** Combines variances by Chan's formula, which is as stable as the server's own recurrence. */
final class Spread implements Accumulator {
    /** Past this ratio of the squared mean to the variance, the rounding of the means shows in the result. */
    private static final double MAX_CONDITION = 1e10;

    /** A bound on the relative error, for each unit of the square root of that ratio. */
    private static final double ERROR = 1e-14;

    /** Digits finer than this part of a value depend on the order of the rows on one server too. */
    private static final double NOISE = 1e-10;

    private final Aggregate.Variance variance;
    private final int decimals;
    private long count;
    private double mean;
    private double squares;

    Spread(Aggregate.Variance variance, int decimals) {
        this.variance = variance;
        this.decimals = decimals;
    }

    @Override
    public void reset() {
        count = 0;
        mean = 0;
        squares = 0;
    }

    @Override
    public void add(Row partial) {
        long added = partial.unsigned(variance.count());
        if (added > 0) {
            double gap = Double.parseDouble(partial.ascii(variance.mean())) - mean;
            double share = (double) added / (double) (count + added);
            squares += Double.parseDouble(partial.ascii(variance.population())) * (double) added
                    + gap * share * (double) count * gap;
            mean += gap * share;
            count += added;
        }
    }

    @Override
    public void write(RowBuilder result) {
        long divisor = variance.sample() ? count - 1 : count;
        if (divisor <= 0) {
            result.setNull(variance.result().column());
            return;
        }
        double value = variance.root() ? Math.sqrt(squares / (double) divisor) : squares / (double) divisor;
        if (squares != 0 && !isCertain(value)) {
            throw ValueOrder.incomparable(variance.result(), "whose digits depend on the order of the rows");
        }
        DoubleSum.print(result, variance.result(), decimals, value);
    }

    private boolean isCertain(double value) {
        double condition = 1 + mean * mean * (double) count / squares;
        if (!Double.isFinite(value) || !(condition < MAX_CONDITION)) {
            return false;
        }
        double error = value * ERROR * Math.sqrt(condition);
        return decimals >= ColumnDefinition.FLOATING_DECIMALS
                || Math.pow(10, -decimals) < value * NOISE
                || NumberText.fixed(value - error, decimals).equals(NumberText.fixed(value + error, decimals));
    }
}
