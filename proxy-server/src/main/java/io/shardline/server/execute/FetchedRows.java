package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.TextRows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the rows of a query that the proxy runs for itself, which bounds its own result. */
final class FetchedRows implements ResultStream {
    private final List<List<byte @Nullable []>> rows = new ArrayList<>();

    List<List<byte @Nullable []>> all() {
        return rows;
    }

    @Override
    public void columns(List<ColumnDefinition> columns) {}

    @Override
    public void row(ByteBuf row) {
        rows.add(TextRows.read(row));
    }

    @Override
    public boolean isReady() {
        return true;
    }

    @Override
    public void whenReady(Runnable action) {
        action.run();
    }

    @Override
    public boolean needsExactFloats() {
        return false;
    }
}
