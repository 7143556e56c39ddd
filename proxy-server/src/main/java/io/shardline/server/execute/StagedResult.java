package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.plan.Evaluation;
import java.nio.charset.Charset;
import java.util.List;

/** Passes on the result of an evaluation, with each column named as its logical table would name it. */
final class StagedResult implements ResultStream {
    private final Evaluation evaluation;
    private final ResultStream out;
    private final Charset encoding;
    private boolean started;

    StagedResult(Evaluation evaluation, ResultStream out, Charset encoding) {
        this.evaluation = evaluation;
        this.out = out;
        this.encoding = encoding;
    }

    boolean hasStarted() {
        return started;
    }

    @Override
    public void columns(List<ColumnDefinition> columns) {
        started = true;
        out.columns(columns.stream().map(this::logical).toList());
    }

    private ColumnDefinition logical(ColumnDefinition column) {
        String origin = new String(column.originalTable(), encoding);
        for (Evaluation.Table table : evaluation.tables()) {
            if (table.name().equals(origin)) {
                return table.withLogicalNames(column, encoding);
            }
        }
        return column;
    }

    @Override
    public void row(ByteBuf row) {
        out.row(row);
    }

    @Override
    public void caughtUp() {
        out.caughtUp();
    }

    @Override
    public boolean isReady() {
        return out.isReady();
    }

    @Override
    public void whenReady(Runnable action) {
        out.whenReady(action);
    }

    @Override
    public boolean needsExactFloats() {
        return out.needsExactFloats();
    }
}
