package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.Wire;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A read by unique key on a shared connection. Its reply is kept whole, so that a slow client stalls nobody else. */
public final class LaneRead implements ResultSink {
    private final byte[] sql;
    private final long sentNanos;
    private final CompletableFuture<@Nullable OkPacket> outcome = new CompletableFuture<>();
    private List<ColumnDefinition> columns = List.of();
    private byte @Nullable [] row;
    private boolean severalRows;

    public LaneRead(byte[] sql, long sentNanos) {
        this.sql = sql;
        this.sentNanos = sentNanos;
    }

    /** Completes with null if the read is to be run again on a connection of its own. Never fails. */
    public CompletableFuture<@Nullable OkPacket> outcome() {
        return outcome;
    }

    public List<ColumnDefinition> columns() {
        return columns;
    }

    public byte @Nullable [] row() {
        return row;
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

    /** @param ok null after any error */
    void finish(@Nullable OkPacket ok) {
        // The text of a warning is gone once the next client's read has run.
        outcome.complete(ok == null || ok.warnings() > 0 || severalRows ? null : ok);
    }

    byte[] sql() {
        return sql;
    }

    public long sentNanos() {
        return sentNanos;
    }
}
