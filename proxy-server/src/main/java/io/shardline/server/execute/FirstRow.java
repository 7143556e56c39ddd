package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Holds back a result's columns until it has a row, so that another query can answer in place of an empty one. */
final class FirstRow extends Relabelled.Stream {
    private List<ColumnDefinition> columns = List.of();
    private boolean arrived;

    private FirstRow(ResultStream out) {
        super(out, UnaryOperator.identity());
    }

    static CompletableFuture<OkPacket> awaited(
            Call call,
            Function<Call, CompletableFuture<OkPacket>> query,
            Supplier<CompletableFuture<OkPacket>> otherwise) {
        if (call.out() instanceof RowStore store) {
            // A store that has no rows can be filled again.
            return query.apply(call)
                    .thenCompose(ok -> store.count() > 0 ? CompletableFuture.completedFuture(ok) : otherwise.get());
        }
        FirstRow first = new FirstRow(call.out());
        return query.apply(new Call(call.statement(), call.skipped(), first))
                .thenCompose(ok -> first.arrived ? CompletableFuture.completedFuture(ok) : otherwise.get());
    }

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
    }

    @Override
    public void row(ByteBuf row) {
        if (!arrived) {
            arrived = true;
            super.columns(columns);
        }
        super.row(row);
    }
}
