package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import java.util.List;

/** Receives a result set as it arrives. A reply that is only OK or an error does not reach it. */
public interface ResultSink {
    void columns(List<ColumnDefinition> columns);

    /** Borrows a row of the text protocol. */
    void row(ByteBuf row);

    /** A result of a CALL has ended, and another follows. */
    default void resultEnded(OkPacket end) {
        throw ErrorCode.UNSUPPORTED.exception("a statement with several results in this place");
    }

    /** All that has arrived so far was delivered, and more is to come: the moment to flush, or to push back. */
    default void caughtUp() {}
}
