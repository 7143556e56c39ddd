package io.shardline.routing.merge;

import java.util.List;
import java.util.OptionalInt;

/** How the shards' partial results for one aggregate combine. The result replaces the partial in its column. */
public sealed interface Aggregate {
    Operand result();

    record Count(Operand result) implements Aggregate {}

    /**
     * A sum of partial sums.
     *
     * @param hiddenDigits a column that is 1 where a summand had more digits than the server shows, as a quotient may
     */
    record Sum(Operand result, OptionalInt hiddenDigits) implements Aggregate {}

    /** The shards' own averages only give the result its type. */
    record Average(Operand result, Sum sum, Count count) implements Aggregate {}

    /**
     * A variance, from each shard's columns with the count, mean and population variance as doubles.
     *
     * @param root whether it is a standard deviation
     */
    record Variance(Operand result, boolean sample, boolean root, int count, int mean, int population)
            implements Aggregate {}

    record Extreme(Operand result, boolean greatest) implements Aggregate {}

    record Bits(Operand result, BitOperator operator) implements Aggregate {}

    /**
     * An aggregate over distinct values. The shards also group by the arguments, so each partial covers one value, and
     * counts only the first time that value is met.
     *
     * @param sorted whether a group's rows arrive in order of the arguments, so that only the last need be remembered
     */
    record Distinct(Aggregate aggregate, List<SortKey> arguments, boolean sorted) implements Aggregate {
        @Override
        public Operand result() {
            return aggregate.result();
        }
    }

    enum BitOperator {
        AND,
        OR,
        XOR
    }
}
