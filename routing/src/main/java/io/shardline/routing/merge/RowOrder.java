package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.Comparator;
import java.util.List;

/** Compares rows by a list of keys. With no keys, all rows are equal. */
final class RowOrder implements Comparator<Row> {
    private final ValueOrder[] values;
    private final boolean[] descending;
    private final boolean groups;

    static RowOrder forSorting(List<SortKey> keys, List<ColumnDefinition> columns) {
        return new RowOrder(keys, columns, false);
    }

    /** An order that decides which rows are duplicates. */
    static RowOrder forGrouping(List<SortKey> keys, List<ColumnDefinition> columns) {
        return new RowOrder(keys, columns, true);
    }

    private RowOrder(List<SortKey> keys, List<ColumnDefinition> columns, boolean groups) {
        this.groups = groups;
        values = new ValueOrder[keys.size()];
        descending = new boolean[keys.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = ValueOrder.of(keys.get(i).operand(), columns);
            descending[i] = keys.get(i).descending();
        }
    }

    /** Rows of different ranks compare as their ranks do. */
    long rank(Row row) {
        return values.length == 0 ? 0 : descending[0] ? -values[0].rank(row) : values[0].rank(row);
    }

    @Override
    public int compare(Row left, Row right) {
        for (int i = 0; i < values.length; i++) {
            int order = values[i].compare(left, right);
            if (order != 0) {
                if (groups) {
                    values[i].requireVisibleDifference(left, right);
                }
                return descending[i] ? -order : order;
            }
        }
        return 0;
    }
}
