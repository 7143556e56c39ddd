package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.TextRows;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The whole of a small result that the proxy asked for itself. */
public final class CollectedRows implements ResultSink {
    private final List<List<byte @Nullable []>> rows = new ArrayList<>();
    private List<ColumnDefinition> columns = List.of();

    @Override
    public void columns(List<ColumnDefinition> definitions) {
        columns = definitions;
    }

    @Override
    public void row(ByteBuf row) {
        rows.add(TextRows.read(row));
    }

    public int size() {
        return rows.size();
    }

    public ColumnDefinition column(int column) {
        return columns.get(column);
    }

    public byte @Nullable [] bytes(int row, int column) {
        return rows.get(row).get(column);
    }

    public @Nullable String text(int row, int column, Charset charset) {
        byte[] value = bytes(row, column);
        return value == null ? null : new String(value, charset);
    }

    /** A value that cannot be NULL. */
    public String text(int row, int column) {
        return Objects.requireNonNull(text(row, column, StandardCharsets.UTF_8));
    }
}
