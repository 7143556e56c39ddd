package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import java.util.List;

/** Receives a result set as it arrives. A reply that is only OK or an error does not reach it. */
public interface ResultSink {
    void columns(List<ColumnDefinition> columns);

    /** Borrows a row of the text protocol. */
    void row(ByteBuf row);

    /** The same, for a row that is in an array already. */
    default void row(byte[] row) {
        row(Unpooled.wrappedBuffer(row));
    }

    /** Borrows a row of the binary protocol. As text, its FLOAT values have all their digits. */
    default void binaryRow(ByteBuf row, List<ColumnDefinition> columns) {
        // On the heap and unpooled, so the collector frees it.
        ByteBuf text = Unpooled.buffer(2 * row.readableBytes());
        BinaryRows.toText(row, columns, text);
        row(text);
    }

    /** A result of a CALL has ended, and another follows. */
    default void resultEnded(OkPacket end) {
        throw ErrorCode.UNSUPPORTED.exception("a statement with several results in this place");
    }

    /** All that has arrived so far was delivered, and more is to come: the moment to flush, or to push back. */
    default void caughtUp() {}
}
