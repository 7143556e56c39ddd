package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.server.backend.ResultSink;
import java.util.List;
import java.util.function.UnaryOperator;

/** Passes a result on with other column definitions. */
sealed class Relabelled implements ResultSink {
    /** The same for a client's result. */
    static sealed class Stream extends Relabelled implements ResultStream permits FirstRow {
        private final ResultStream stream;

        Stream(ResultStream stream, UnaryOperator<List<ColumnDefinition>> labels) {
            super(stream, labels);
            this.stream = stream;
        }

        @Override
        public boolean isReady() {
            return stream.isReady();
        }

        @Override
        public void whenReady(Runnable action) {
            stream.whenReady(action);
        }

        @Override
        public boolean needsExactFloats() {
            return stream.needsExactFloats();
        }
    }

    private final ResultSink out;
    private final UnaryOperator<List<ColumnDefinition>> labels;

    Relabelled(ResultSink out, UnaryOperator<List<ColumnDefinition>> labels) {
        this.out = out;
        this.labels = labels;
    }

    @Override
    public void columns(List<ColumnDefinition> columns) {
        out.columns(labels.apply(columns));
    }

    @Override
    public void row(ByteBuf row) {
        out.row(row);
    }

    @Override
    public void resultEnded(OkPacket end) {
        out.resultEnded(end);
    }

    @Override
    public void caughtUp() {
        out.caughtUp();
    }
}
