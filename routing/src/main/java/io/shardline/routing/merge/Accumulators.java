package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Makes the accumulator for an aggregate, once the types of the shards' columns are known.
 *
 * @param allDigits see {@link Merge#withAllDigits}
 */
record Accumulators(List<ColumnDefinition> columns, int divPrecisionIncrement, boolean allDigits, MemoryBudget budget) {
    Accumulator of(Aggregate aggregate) {
        if (aggregate instanceof Aggregate.Count count) {
            return new Counter(count.result().column());
        }
        if (aggregate instanceof Aggregate.Sum sum) {
            return sum(sum);
        }
        if (aggregate instanceof Aggregate.Average average) {
            return new Mean(
                    average.result(),
                    sum(average.sum()),
                    new Counter(average.count().result().column()),
                    divPrecisionIncrement,
                    decimals(average.result()));
        }
        if (aggregate instanceof Aggregate.Variance variance) {
            return new Spread(variance, decimals(variance.result()));
        }
        if (aggregate instanceof Aggregate.Extreme extreme) {
            return new Best(extreme, columns);
        }
        if (aggregate instanceof Aggregate.Bits bits) {
            // MySQL applies these to binary strings as strings.
            if (columns.get(bits.result().column()).type() != ColumnType.LONGLONG) {
                throw ValueOrder.incomparable(bits.result(), "which is not an integer");
            }
            return new BitFold(bits);
        }
        return distinct((Aggregate.Distinct) aggregate);
    }

    private int decimals(Operand result) {
        ColumnDefinition column = columns.get(result.column());
        return allDigits && column.type() == ColumnType.DOUBLE ? ColumnDefinition.FLOATING_DECIMALS : column.decimals();
    }

    private Summation sum(Aggregate.Sum sum) {
        return switch (columns.get(sum.result().column()).type()) {
            case DECIMAL, NEWDECIMAL -> new DecimalSum(sum);
            case DOUBLE -> new DoubleSum(sum.result(), columns, decimals(sum.result()));
            default -> throw ValueOrder.incomparable(sum.result(), "which is neither DECIMAL nor DOUBLE");
        };
    }

    private Accumulator distinct(Aggregate.Distinct distinct) {
        Operand argument = distinct.arguments().get(0).operand();
        // SUM(DISTINCT s) tells strings apart by their numeric value, not by their collation.
        if (!(distinct.aggregate() instanceof Aggregate.Count)
                && NumberKind.of(columns.get(argument.column())) == NumberKind.OTHER) {
            throw ValueOrder.incomparable(argument, "which is not a number");
        }
        Accumulator target = of(distinct.aggregate());
        RowOrder order = RowOrder.forGrouping(distinct.arguments(), columns);
        Accumulator once = distinct.sorted()
                ? new FirstOfRun(target, order, columns.size())
                : new FirstSeen(target, order, budget);
        boolean strings = distinct.arguments().stream()
                .map(SortKey::operand)
                .anyMatch(each -> each.collation() != null || each.helper(Operand.Helper.WEIGHT) != Operand.ABSENT);
        return strings && distinct.aggregate() instanceof Aggregate.Count
                ? new OneValueEach(once, distinct.result())
                : once;
    }

    /** A shard that groups by sorting makes one group of long strings that start alike, and then counts several in it. */
    private record OneValueEach(Accumulator target, Operand count) implements Accumulator {
        @Override
        public void reset() {
            target.reset();
        }

        @Override
        public void add(Row partial) {
            if (partial.unsigned(count.column()) > 1) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("a shard has told the strings of " + count.label()
                        + " apart by only their first max_sort_length bytes");
            }
            target.add(partial);
        }

        @Override
        public void write(RowBuilder result) {
            target.write(result);
        }
    }

    static final class Counter implements Accumulator {
        private final int column;
        private long count;

        Counter(int column) {
            this.column = column;
        }

        long count() {
            return count;
        }

        @Override
        public void reset() {
            count = 0;
        }

        @Override
        public void add(Row partial) {
            count += partial.unsigned(column);
        }

        @Override
        public void write(RowBuilder result) {
            result.setNumber(column, Long.toString(count));
        }
    }

    private static final class Mean implements Accumulator {
        private final Operand average;
        private final Summation sum;
        private final Counter counter;
        private final int divPrecisionIncrement;
        private final int decimals;

        Mean(Operand average, Summation sum, Counter counter, int divPrecisionIncrement, int decimals) {
            this.average = average;
            this.sum = sum;
            this.counter = counter;
            this.divPrecisionIncrement = divPrecisionIncrement;
            this.decimals = decimals;
        }

        @Override
        public void reset() {
            sum.reset();
            counter.reset();
        }

        @Override
        public void add(Row partial) {
            sum.add(partial);
            counter.add(partial);
        }

        @Override
        public void write(RowBuilder result) {
            sum.write(result);
            counter.write(result);
            if (counter.count() == 0) {
                result.setNull(average.column());
            } else {
                sum.writeMean(result, average, decimals, counter.count(), divPrecisionIncrement);
            }
        }
    }

    private static final class Best implements Accumulator {
        private final int column;
        private final int[] owned;
        private final boolean greatest;
        private final ValueOrder order;
        private final Row best;
        private boolean found;

        Best(Aggregate.Extreme extreme, List<ColumnDefinition> columns) {
            column = extreme.result().column();
            owned = extreme.result().columns();
            greatest = extreme.greatest();
            order = ValueOrder.of(extreme.result(), columns);
            best = new Row(columns.size());
        }

        @Override
        public void reset() {
            found = false;
        }

        @Override
        public void add(Row partial) {
            if (!partial.isNull(column)
                    && (!found || (greatest ? order.compare(partial, best) : order.compare(best, partial)) > 0)) {
                best.set(partial);
                found = true;
            }
        }

        @Override
        public void write(RowBuilder result) {
            // Where every partial is NULL, so is the row that the builder started from.
            if (found) {
                for (int each : owned) {
                    result.copy(each, best);
                }
            }
        }
    }

    private static final class BitFold implements Accumulator {
        private final int column;
        private final Aggregate.BitOperator operator;
        private long bits;

        BitFold(Aggregate.Bits aggregate) {
            column = aggregate.result().column();
            operator = aggregate.operator();
        }

        @Override
        public void reset() {
            bits = operator == Aggregate.BitOperator.AND ? -1 : 0;
        }

        @Override
        public void add(Row partial) {
            long value = partial.unsigned(column);
            bits = switch (operator) {
                case AND -> bits & value;
                case OR -> bits | value;
                case XOR -> bits ^ value;
            };
        }

        @Override
        public void write(RowBuilder result) {
            result.setNumber(column, Long.toUnsignedString(bits));
        }
    }

    private static final class FirstOfRun implements Accumulator {
        private final Accumulator target;
        private final RowOrder order;
        private final Row last;
        private boolean started;

        FirstOfRun(Accumulator target, RowOrder order, int columns) {
            this.target = target;
            this.order = order;
            this.last = new Row(columns);
        }

        @Override
        public void reset() {
            target.reset();
            started = false;
        }

        @Override
        public void add(Row partial) {
            if (!started || order.compare(last, partial) != 0) {
                target.add(partial);
                last.set(partial);
                started = true;
            }
        }

        @Override
        public void write(RowBuilder result) {
            target.write(result);
        }
    }

    private static final class FirstSeen implements Accumulator {
        private static final int TREE_ENTRY_BYTES = 40;

        private final Accumulator target;
        private final Set<Row> seen;
        private final MemoryBudget budget;
        private long held;

        FirstSeen(Accumulator target, RowOrder order, MemoryBudget budget) {
            this.target = target;
            this.seen = new TreeSet<>(order);
            this.budget = budget;
        }

        @Override
        public void reset() {
            target.reset();
            seen.clear();
            budget.release(held);
            held = 0;
        }

        @Override
        public void add(Row partial) {
            if (seen.add(partial.copy())) {
                long bytes = partial.footprint() + TREE_ENTRY_BYTES;
                held += bytes;
                budget.take(bytes, "telling the values of several DISTINCT aggregates apart");
                target.add(partial);
            }
        }

        @Override
        public void write(RowBuilder result) {
            target.write(result);
        }
    }
}
