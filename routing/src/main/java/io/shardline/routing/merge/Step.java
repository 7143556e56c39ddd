package io.shardline.routing.merge;

import java.util.List;
import java.util.OptionalInt;

/** What happens to the shards' rows once they are one stream. Every step keeps the row's columns. */
public sealed interface Step {
    /** Makes one row of each run of rows with equal keys. Other columns come from the run's first row. */
    record Group(List<SortKey> keys, List<Aggregate> aggregates) implements Step {}

    /**
     * Makes one row of all rows, even of none.
     *
     * @param rowCount a {@code COUNT(*)} column; other columns then come from a shard that had rows
     */
    record Total(List<Aggregate> aggregates, OptionalInt rowCount) implements Step {}

    /** Keeps the rows for which the condition is true. */
    record Filter(String label, Condition condition) implements Step {}

    /** Sorts in memory. */
    record Sort(List<SortKey> keys) implements Step {}
}
