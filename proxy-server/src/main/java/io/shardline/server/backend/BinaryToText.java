package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.ColumnDefinition;
import java.util.List;

/** Takes binary rows, and passes them on as text with all their digits. */
final class BinaryToText implements ResultSink {
    private final ResultSink next;
    // On the heap and unpooled, so the collector frees it.
    private final ByteBuf text = Unpooled.buffer();
    private List<ColumnDefinition> columns = List.of();

    BinaryToText(ResultSink next) {
        this.next = next;
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
        next.columns(definitions);
    }

    @Override
    public void row(ByteBuf row) {
        BinaryRows.toText(row, columns, text.clear());
        next.row(text);
    }

    @Override
    public void caughtUp() {
        next.caughtUp();
    }
}
