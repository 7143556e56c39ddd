package io.shardline.routing.merge;

import io.shardline.protocol.ColumnDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The last step of every merge: applies the limit, and drops the hidden columns, which follow the visible ones. */
final class ResultRows implements MergedRows {
    private final RowSource input;
    private final List<ColumnDefinition> columns;
    private final boolean trims;
    private final FoundRows found;
    private long seen;
    private long toSkip;
    private long remaining;

    ResultRows(RowSource input, List<ColumnDefinition> shardColumns, int hiddenColumns, Limit limit, FoundRows found) {
        this.found = found;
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
        while (remaining > 0 || found.countsRest()) {
            byte[] row = input.poll();
            if (row == null) {
                return null;
            }
            seen++;
            if (toSkip > 0) {
                toSkip--;
            } else if (remaining > 0) {
                remaining--;
                return trims ? Arrays.copyOf(row, Row.lengthOf(row, columns.size())) : row;
            }
        }
        return null;
    }

    @Override
    public boolean ended() {
        return (remaining == 0 && !found.countsRest()) || input.ended();
    }

    @Override
    public OptionalLong found() {
        return OptionalLong.of(found.given(seen));
    }
}
