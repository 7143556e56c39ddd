package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.Comparator;
import java.util.List;

/** Compares rows by a list of keys. With no keys, all rows are equal. */
final class RowOrder implements Comparator<Row> {
    private final ValueOrder[] values;
    private final boolean[] descending;

    RowOrder(List<SortKey> keys, List<ColumnDefinition> columns) {
        values = new ValueOrder[keys.size()];
        descending = new boolean[keys.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = ValueOrder.of(keys.get(i).operand(), columns);
            descending[i] = keys.get(i).descending();
        }
    }

    @Override
    public int compare(Row left, Row right) {
        for (int i = 0; i < values.length; i++) {
            int order = values[i].compare(left, right);
            if (order != 0) {
                return descending[i] ? -order : order;
            }
        }
        return 0;
    }
}
