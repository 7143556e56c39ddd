package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import java.util.List;

/** For a statement that is run only for its effect. */
enum DroppedRows implements ResultStream {
    INSTANCE;

    @Override
    public void columns(List<ColumnDefinition> columns) {}

    @Override
    public void row(ByteBuf row) {}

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
