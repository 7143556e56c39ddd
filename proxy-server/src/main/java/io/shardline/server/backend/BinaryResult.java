package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import java.util.List;

/** Passes on the rows of a prepared statement as what they are. */
final class BinaryResult implements ResultSink {
    private final ResultSink next;

    private List<ColumnDefinition> columns = List.of();

    BinaryResult(ResultSink next) {
        this.next = next;
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
        next.columns(definitions);
    }

    @Override
    public void row(ByteBuf row) {
        next.binaryRow(row, columns);
    }

    @Override
    public void caughtUp() {
        next.caughtUp();
    }
}
