package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.PrepareOk;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reply to COM_STMT_PREPARE: a header, then a definition for each parameter and each column. */
final class PrepareExchange extends Exchange<PrepareExchange.Prepared> {
    record Prepared(PrepareOk header, List<ColumnDefinition> columns) {
        int statementId() {
            return header.statementId();
        }
    }

    private final List<ColumnDefinition> columns = new ArrayList<>();
    private @Nullable PrepareOk header;
    private int parameters;

    @Override
    @Nullable
    Prepared accept(ByteBuf payload) {
        if (header == null) {
            header = PrepareOk.read(payload);
        } else if (parameters < header.parameters()) {
            parameters++;
        } else {
            columns.add(ColumnDefinition.read(payload));
        }
        boolean complete = parameters == header.parameters() && columns.size() == header.columns();
        return complete ? new Prepared(header, columns) : null;
    }
}
