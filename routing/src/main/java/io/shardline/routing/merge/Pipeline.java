package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * A merge apart from the values that each execution brings.
 *
 * @param shardOrder the order in which every shard returns its rows; empty for none
 * @param visibleColumns how many columns the client sees, where the plan relies on their positions
 * @param hiddenColumns how many further columns the shards return after those
 * @param tentative see {@link Merge#isTentative}
 */
public record Pipeline(
        List<SortKey> shardOrder, List<Step> steps, OptionalInt visibleColumns, int hiddenColumns, boolean tentative) {
    /** All rows of all inputs, as they arrive. */
    public static final Pipeline CONCATENATION = new Pipeline(List.of(), List.of(), OptionalInt.empty(), 0, false);

    public Pipeline {
        shardOrder = List.copyOf(shardOrder);
        steps = List.copyOf(steps);
    }

    public Merge bind(Limit limit, int divPrecisionIncrement) {
        return bind(limit, FoundRows.reached(), divPrecisionIncrement);
    }

    public Merge bind(Limit limit, FoundRows found, int divPrecisionIncrement) {
        return new Bound(this, limit, found, divPrecisionIncrement, false);
    }

    /** For shards that may have sorted by less than the whole keys. */
    public Pipeline doubtingOrder() {
        return new Pipeline(shardOrder, steps, visibleColumns, hiddenColumns, tentative || !shardOrder.isEmpty());
    }

    /** Whether it compares or computes values, and so may meet some that it must decline. */
    public boolean readsValues() {
        return !shardOrder.isEmpty() || !steps.isEmpty();
    }

    private record Bound(Pipeline pipeline, Limit limit, FoundRows found, int divPrecisionIncrement, boolean allDigits)
            implements Merge {
        @Override
        public Merge withAllDigits() {
            return new Bound(pipeline, limit, found, divPrecisionIncrement, true);
        }

        /**
         * Pages without ORDER BY and floating-point totals also take their inputs in a fixed order, so that the same
         * data gives the same answer each time.
         */
        @Override
        public boolean needsEveryInput() {
            return pipeline.readsValues() || !limit.equals(Limit.NONE);
        }

        @Override
        public boolean isTentative() {
            return pipeline.tentative;
        }

        @Override
        public MergedRows open(List<ColumnDefinition> columns, List<RowSource> inputs) {
            int visible = columns.size() - pipeline.hiddenColumns;
            if (pipeline.visibleColumns.orElse(visible) != visible) {
                throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                        "a table's columns are no longer those that the proxy loaded");
            }
            RowSource rows = needsEveryInput()
                    ? new InterleavedRows(pipeline.shardOrder, columns, inputs)
                    : new ConcatenatedRows(inputs);
            MemoryBudget budget = new MemoryBudget();
            for (int i = 0; i < pipeline.steps.size(); i++) {
                boolean limited = i == pipeline.steps.size() - 1 && !found.countsRest();
                long wanted = limited ? limit.reach() : Long.MAX_VALUE;
                rows = open(pipeline.steps.get(i), rows, columns, wanted, budget);
            }
            return new ResultRows(rows, columns, pipeline.hiddenColumns, limit, found);
        }

        private RowSource open(
                Step step, RowSource input, List<ColumnDefinition> columns, long wanted, MemoryBudget budget) {
            Accumulators accumulators = new Accumulators(columns, divPrecisionIncrement, allDigits, budget);
            if (step instanceof Step.Group group) {
                return new GroupedRows(input, group, accumulators);
            }
            if (step instanceof Step.Total total) {
                return new GroupedRows(input, total, accumulators);
            }
            if (step instanceof Step.Filter filter) {
                return new FilteredRows(input, filter.condition(), columns, divPrecisionIncrement);
            }
            return new SortedRows(input, ((Step.Sort) step).keys(), columns, wanted, budget);
        }

        @Override
        public List<String> explain() {
            List<String> lines = new ArrayList<>();
            lines.add(
                    pipeline.shardOrder.isEmpty() ? "concatenate" : "merge by " + SortKey.explain(pipeline.shardOrder));
            pipeline.steps.forEach(step -> lines.add(explain(step)));
            if (!limit.equals(Limit.NONE)) {
                lines.add("limit " + limit.count() + (limit.offset() > 0 ? " offset " + limit.offset() : ""));
            }
            return lines;
        }

        private static String explain(Step step) {
            if (step instanceof Step.Group group) {
                String keys = SortKey.explain(group.keys());
                return group.aggregates().isEmpty() ? "distinct " + keys : combine(group.aggregates()) + " by " + keys;
            }
            if (step instanceof Step.Total total) {
                return combine(total.aggregates());
            }
            if (step instanceof Step.Filter filter) {
                return "having " + filter.label();
            }
            return "sort by " + SortKey.explain(((Step.Sort) step).keys());
        }

        private static String combine(List<Aggregate> aggregates) {
            return aggregates.stream()
                    .map(aggregate -> aggregate.result().label())
                    .collect(Collectors.joining(", ", "combine ", ""));
        }
    }
}
