package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.Capability;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.Wire;
import io.shardline.server.execute.FileSource;
import io.shardline.server.execute.ResultStream;
import io.shardline.server.session.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One statement's reply, streamed to the client in the text or the binary protocol. */
final class Reply implements ResultStream, FileSource {
    /** The status of a result that holds a procedure's OUT parameters. */
    private static final int OUT_PARAMETERS = 0x1000;

    private final ClientWriter writer;
    private final Session session;
    private final @Nullable PreparedStatement prepared;
    private @Nullable List<ColumnDefinition> columns;

    /** @param prepared null for the text protocol */
    Reply(ClientWriter writer, Session session, @Nullable PreparedStatement prepared) {
        this.writer = writer;
        this.session = session;
        this.prepared = prepared;
    }

    static void writeHeader(ClientWriter writer, List<ColumnDefinition> columns) {
        Wire.writeLength(writer.begin(), columns.size());
        writer.end();
        writer.definitions(columns);
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = prepared == null ? definitions : prepared.labelled(definitions);
        writeHeader(writer, columns);
        writer.endDefinitions(session.status());
    }

    @Override
    public void row(ByteBuf row) {
        session.trace().sentRow();
        if (prepared == null || columns == null) {
            writer.begin().writeBytes(row);
        } else {
            BinaryRows.fromText(row, columns, writer.begin());
        }
        writer.end();
    }

    @Override
    public void row(byte[] row) {
        if (prepared != null) {
            row(Unpooled.wrappedBuffer(row));
            return;
        }
        session.trace().sentRow();
        writer.begin().writeBytes(row);
        writer.end();
    }

    @Override
    public void binaryRow(ByteBuf row, List<ColumnDefinition> definitions) {
        if (prepared != null && prepared.retypesColumns()) {
            ResultStream.super.binaryRow(row, definitions);
            return;
        }
        session.trace().sentRow();
        if (prepared == null) {
            BinaryRows.toText(row, definitions, writer.begin());
        } else {
            writer.begin().writeBytes(row);
        }
        writer.end();
    }

    @Override
    public void resultEnded(OkPacket end) {
        finish(end, session.status() | ServerStatus.MORE_RESULTS | (end.status() & OUT_PARAMETERS));
        columns = null;
    }

    @Override
    public IntFunction<CompletableFuture<byte[]>> requestFile(byte[] name) {
        if (!session.client().login().has(Capability.LOCAL_FILES)) {
            throw ErrorCode.LOCAL_FILES_DISABLED.exception();
        }
        return writer.requestFile(name)::read;
    }

    void finish(OkPacket ok, int status) {
        if (columns == null) {
            writer.ok(ok, status);
        } else {
            writer.eof(ok, status);
        }
    }

    @Override
    public boolean isReady() {
        return writer.isReady();
    }

    @Override
    public void whenReady(Runnable action) {
        writer.whenReady(action);
    }

    @Override
    public boolean takesOutParameters() {
        return prepared != null;
    }

    @Override
    public boolean needsExactFloats() {
        return prepared != null && prepared.needsExactFloats();
    }
}
