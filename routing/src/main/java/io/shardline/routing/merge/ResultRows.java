package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last step of every merge: applies the limit, and drops the hidden columns, which follow the visible ones. */
final class ResultRows implements MergedRows {
    private final RowSource input;
    private final List<ColumnDefinition> columns;
    private final boolean trims;
    private long toSkip;
    private long remaining;

    ResultRows(RowSource input, List<ColumnDefinition> shardColumns, int hiddenColumns, Limit limit) {
        this.input = input;
        this.columns = shardColumns.subList(0, shardColumns.size() - hiddenColumns);
        this.trims = hiddenColumns > 0;
        this.toSkip = limit.offset();
        this.remaining = limit.count();
    }

    @Override
    public List<ColumnDefinition> columns() {
        return columns;
    }

    @Override
    public byte @Nullable [] poll() {
        while (remaining > 0) {
            byte[] row = input.poll();
            if (row == null) {
                return null;
            }
            if (toSkip == 0) {
                remaining--;
                return trims ? Arrays.copyOf(row, Row.lengthOf(row, columns.size())) : row;
            }
            toSkip--;
        }
        return null;
    }

    @Override
    public boolean ended() {
        return remaining == 0 || input.ended();
    }
}
