package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.ServerStatus;
import io.shardline.server.execute.ResultStream;
import io.shardline.server.execute.RowSpool;
import io.shardline.server.execute.SpillFile;
import io.shardline.server.stats.Trace;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A result that the client fetches in parts. As on a server it is read whole first, so it holds no backend connection
 * and the session can run other statements between fetches.
 */
final class Cursor implements ResultStream, AutoCloseable {
    private final ClientWriter writer;
    private final PreparedStatement prepared;
    private final Trace trace;
    private final SpillFile file;
    private final RowSpool rows;
    private List<ColumnDefinition> columns = List.of();
    /** Whoever waits for the spool: the statement while it fills, then a fetch. */
    private @Nullable Runnable waiting;

    Cursor(ClientWriter writer, PreparedStatement prepared, Trace trace, SpillFile file) {
        this.trace = trace;
        this.writer = writer;
        this.prepared = prepared;
        this.file = file;
        this.rows = new RowSpool(1, file, this::wake);
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = prepared.labelled(definitions);
    }

    @Override
    public void row(ByteBuf row) {
        trace.sentRow();
        if (!rows.isBroken()) {
            rows.add(row);
        }
    }

    @Override
    public boolean isReady() {
        return !rows.isFull();
    }

    @Override
    public void whenReady(Runnable action) {
        waiting = action;
    }

    @Override
    public boolean needsExactFloats() {
        return prepared.needsExactFloats();
    }

    /** Answers the execution. Returns false if the statement gave no result, so that there is nothing to fetch. */
    boolean open(OkPacket ok, int status) {
        rows.end();
        if (columns.isEmpty()) {
            writer.ok(ok, status);
            return false;
        }
        Reply.writeHeader(writer, columns);
        writer.eof(ok, status | ServerStatus.CURSOR_EXISTS);
        return true;
    }

    /** Sends up to {@code count} rows. Completes with whether any may remain. */
    CompletableFuture<Boolean> fetch(long count, int status) {
        CompletableFuture<Boolean> remaining = new CompletableFuture<>();
        send(count, status, remaining);
        return remaining;
    }

    private void send(long count, int status, CompletableFuture<Boolean> remaining) {
        try {
            long left = count;
            for (; left > 0 && !rows.ended(); left--) {
                long rest = left;
                if (writer.isClosed()) {
                    throw ErrorCode.INTERRUPTED.exception();
                }
                if (!writer.isReady()) {
                    writer.whenReady(() -> send(rest, status, remaining));
                    return;
                }
                byte[] row = rows.poll();
                if (row == null) {
                    waiting = () -> send(rest, status, remaining);
                    return;
                }
                BinaryRows.fromText(Unpooled.wrappedBuffer(row), columns, writer.begin());
                writer.end();
            }
            // As on a server, only a fetch that comes up short learns of the end.
            writer.eof(OkPacket.EMPTY, status | (left == 0 ? ServerStatus.CURSOR_EXISTS : ServerStatus.LAST_ROW_SENT));
            remaining.complete(left == 0);
        } catch (RuntimeException e) {
            remaining.completeExceptionally(e);
        }
    }

    private void wake() {
        Runnable action = waiting;
        waiting = null;
        if (action != null) {
            action.run();
        }
    }

    @Override
    public void close() {
        file.close();
    }
}
