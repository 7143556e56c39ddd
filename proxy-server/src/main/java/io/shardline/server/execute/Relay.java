package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Passes one shard's rows to the client undecoded, and stops reading while the client is behind. */
final class Relay implements Piece.Receiver, Delivery {
    private final Execution execution;
    private final Piece piece;
    private final ResultStream out;
    private long rows = NO_RESULT;

    Relay(Execution execution, Piece piece, ResultStream out) {
        this.execution = execution;
        this.piece = piece;
        this.out = out;
    }

    @Override
    public CompletableFuture<Void> run(Leg.Pace pace) {
        piece.sendRowsTo(this);
        return execution.runPieces(pace);
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public void columns(List<ColumnDefinition> columns) {
        if (!execution.hasFailed()) {
            rows = 0;
            out.columns(LogicalNames.in(
                    columns, piece.statement(), execution.session().resultEncoding()));
        }
    }

    @Override
    public void row(ByteBuf row) {
        if (!execution.hasFailed()) {
            rows++;
            out.row(row);
        }
    }

    @Override
    public void binaryRow(ByteBuf row, List<ColumnDefinition> columns) {
        if (!execution.hasFailed()) {
            rows++;
            out.binaryRow(row, columns);
        }
    }

    @Override
    public void resultEnded(OkPacket end) {
        if (!execution.hasFailed()) {
            execution.session().history().found(rows);
            rows = NO_RESULT;
            out.resultEnded(end);
        }
    }

    @Override
    public void caughtUp() {
        out.caughtUp();
        // A single row is in memory already, and reading on to its end frees the connection.
        if (rows > 1 && !out.isReady() && !execution.hasFailed()) {
            piece.connection().setPaused(true);
            out.whenReady(this::resume);
        }
    }

    private void resume() {
        // Once the piece is over, its connection may be serving someone else.
        if (!piece.hasSucceeded() && !execution.hasFailed()) {
            piece.connection().setPaused(false);
        }
    }
}
