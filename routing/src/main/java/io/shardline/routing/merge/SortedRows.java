package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stable sort in memory. When only the first rows are wanted, it holds at most twice that many. */
final class SortedRows implements RowSource {
    private final RowSource input;
    private final RowOrder order;
    private final long wanted;
    private final MemoryBudget budget;
    private final Row incoming;
    private final List<Row> rows = new ArrayList<>();

    /** No row from this one on is among the wanted. */
    private @Nullable Row cutoff;

    private boolean sorted;
    private int next;

    SortedRows(RowSource input, List<SortKey> keys, List<ColumnDefinition> columns, long wanted, MemoryBudget budget) {
        this.input = input;
        this.order = RowOrder.forSorting(keys, columns);
        this.wanted = Math.max(wanted, 1);
        this.budget = budget;
        this.incoming = new Row(columns.size());
    }

    @Override
    public byte @Nullable [] poll() {
        if (!sorted) {
            for (byte[] row = input.poll(); row != null; row = input.poll()) {
                add(incoming.load(row));
            }
            if (!input.ended()) {
                return null;
            }
            sortAndCut();
            sorted = true;
        }
        return next < rows.size() ? rows.get(next++).bytes() : null;
    }

    @Override
    public boolean ended() {
        return sorted && next == rows.size();
    }

    private void add(Row row) {
        if (cutoff == null || order.compare(row, cutoff) < 0) {
            budget.take(row.footprint(), "sorting the groups");
            rows.add(row.copy());
            if (rows.size() / 2 >= wanted) {
                sortAndCut();
            }
        }
    }

    private void sortAndCut() {
        rows.sort(order);
        if (rows.size() > wanted) {
            List<Row> surplus = rows.subList((int) wanted, rows.size());
            surplus.forEach(row -> budget.release(row.footprint()));
            surplus.clear();
            cutoff = rows.get(rows.size() - 1);
        }
    }
}
