package io.shardline.server.execute;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.TextRows;
import io.shardline.server.backend.ResultSink;
import io.shardline.server.session.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Results that the proxy gives without a shard. */
final class OwnRows {
    private static final int TEXT_LENGTH = 2048;
    private static final int NUMBER_LENGTH = 21;

    private OwnRows() {}

    static ColumnDefinition text(String name, Session session) {
        CharacterSet charset = session.resultCharset();
        return ColumnDefinition.computed(
                name.getBytes(charset.java()), ColumnType.VAR_STRING, charset.defaultCollationId(), TEXT_LENGTH, 0);
    }

    static ColumnDefinition number(String name, ColumnType type, Session session) {
        return ColumnDefinition.computed(
                name.getBytes(session.resultEncoding()),
                type,
                ColumnDefinition.BINARY_COLLATION,
                NUMBER_LENGTH,
                ColumnDefinition.NOT_NULL | ColumnDefinition.UNSIGNED | ColumnDefinition.BINARY);
    }

    /** A signed number with so many decimal places. */
    static ColumnDefinition nullableNumber(String name, int decimals, Session session) {
        byte[] none = {};
        return new ColumnDefinition(
                none,
                none,
                none,
                name.getBytes(session.resultEncoding()),
                none,
                ColumnDefinition.BINARY_COLLATION,
                NUMBER_LENGTH,
                decimals == 0 ? ColumnType.LONGLONG : ColumnType.NEWDECIMAL,
                ColumnDefinition.BINARY,
                decimals);
    }

    static void send(
            List<ColumnDefinition> columns,
            List<? extends List<? extends @Nullable String>> rows,
            Session session,
            ResultSink out) {
        out.columns(columns);
        ByteBuf encoded = Unpooled.buffer();
        for (List<? extends @Nullable String> row : rows) {
            TextRows.write(encoded.clear(), row, session.resultEncoding());
            out.row(encoded);
        }
        session.history().found(rows.size());
    }
}
