package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.Wire;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reply that is OK, one result set, or those of a CALL and then OK. Under DEPRECATE_EOF the rows follow the columns directly. */
final class QueryExchange extends Exchange<OkPacket> {
    private enum State {
        HEADER,
        COLUMNS,
        ROWS
    }

    private final @Nullable ResultSink sink;
    private List<ColumnDefinition> columns = new ArrayList<>();
    private State state = State.HEADER;
    private long columnCount;

    /** @param sink null to drop any rows */
    QueryExchange(@Nullable ResultSink sink) {
        this.sink = sink;
    }

    @Override
    @Nullable
    OkPacket accept(ByteBuf payload) {
        switch (state) {
            case HEADER -> {
                if (Wire.peek(payload) == OkPacket.HEADER) {
                    return end(payload);
                }
                columnCount = Wire.readLength(payload);
                state = State.COLUMNS;
            }
            case COLUMNS -> {
                columns.add(ColumnDefinition.read(payload));
                if (columns.size() == columnCount) {
                    state = State.ROWS;
                    if (sink != null) {
                        sink.columns(columns);
                    }
                }
            }
            case ROWS -> {
                if (OkPacket.endsRows(payload)) {
                    return end(payload);
                }
                if (sink != null) {
                    sink.row(payload);
                }
            }
        }
        return null;
    }

    private @Nullable OkPacket end(ByteBuf payload) {
        OkPacket ok = OkPacket.read(payload);
        if (!ok.has(ServerStatus.MORE_RESULTS)) {
            return ok;
        }
        state = State.HEADER;
        columns = new ArrayList<>();
        if (sink != null) {
            sink.resultEnded(ok);
        }
        return null;
    }

    @Override
    void caughtUp() {
        if (sink != null) {
            sink.caughtUp();
        }
    }
}
