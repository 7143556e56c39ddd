package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.Wire;
import io.shardline.routing.plan.KeyRead;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A read by unique key on a shared connection. Its reply is kept whole, so that a slow client stalls nobody else. */
public final class LaneRead implements ResultSink {
    private final byte[] sql;
    private final KeyRead key;
    private final long sentNanos;
    private final CompletableFuture<@Nullable OkPacket> outcome = new CompletableFuture<>();
    private List<ColumnDefinition> columns = List.of();
    private byte @Nullable [] row;
    private boolean severalRows;
    /** Set if it runs as a prepared statement: gives that up. */
    private @Nullable Runnable unprepare;

    public LaneRead(byte[] sql, KeyRead key, long sentNanos) {
        this.sql = sql;
        this.key = key;
        this.sentNanos = sentNanos;
    }

    /** Completes with null if the read is to be run again on a connection of its own. Never fails. */
    public CompletableFuture<@Nullable OkPacket> outcome() {
        return outcome;
    }

    public List<ColumnDefinition> columns() {
        return columns;
    }

    /** Passes its row on, and returns whether it has one. */
    public boolean sendRow(ResultSink out) {
        if (row != null && unprepare == null) {
            out.row(row);
        } else if (row != null) {
            out.binaryRow(Unpooled.wrappedBuffer(row), columns);
        }
        return row != null;
    }

    /** Whether the text that a server would send follows from these columns' binary values. */
    static boolean takesBinaryRow(List<ColumnDefinition> columns) {
        for (ColumnDefinition column : columns) {
            // MariaDB flags a TIMESTAMP as ZEROFILL too.
            boolean padded = column.has(ColumnDefinition.ZEROFILL) && column.type() != ColumnType.TIMESTAMP;
            if (column.originalName().length == 0
                    || padded
                    || column.type() == ColumnType.FLOAT
                    || column.type() == ColumnType.DOUBLE) {
                return false;
            }
        }
        return true;
    }

    void expectBinaryRow(Runnable onUnfit) {
        unprepare = onUnfit;
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
    }

    @Override
    public void row(ByteBuf payload) {
        // A key that is compared with a value of another type can match many.
        severalRows = row != null;
        if (!severalRows) {
            row = Wire.readBytes(payload, payload.readableBytes());
        }
    }

    /**
     * What its {@link #outcome} is to be. May queue a command, so the connection must still be the lane's.
     *
     * @param ok null after any error
     */
    @Nullable
    OkPacket judge(@Nullable OkPacket ok) {
        // The text of a warning is gone once the next client's read has run.
        boolean clean = ok != null && ok.warnings() == 0;
        // The table may have been altered since the statement was prepared.
        if (unprepare != null && !(clean && takesBinaryRow(columns))) {
            unprepare.run();
            return null;
        }
        return clean && !severalRows ? ok : null;
    }

    KeyRead key() {
        return key;
    }

    byte[] sql() {
        return sql;
    }

    public long sentNanos() {
        return sentNanos;
    }
}
