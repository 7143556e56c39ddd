package io.shardline.server.client;

import com.google.common.primitives.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.BinaryValues;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client's prepared statement. It lives in the proxy alone: each execution becomes text with literals, so that it
 * shares plans with text statements and can run on any pooled connection.
 */
final class PreparedStatement {
    static final String EXECUTE = "mysqld_stmt_execute";

    private static final int UNSIGNED_FLAG = 0x8000;
    private static final int BYTES_PER_VALUE = 24;
    private static final Set<ColumnType> RETURNED_AS_SENT = EnumSet.of(
            ColumnType.TINY,
            ColumnType.SHORT,
            ColumnType.LONG,
            ColumnType.LONGLONG,
            ColumnType.FLOAT,
            ColumnType.TIMESTAMP,
            ColumnType.STRING,
            ColumnType.BLOB);

    private Tokens template;
    private final @Nullable String database;
    private final Marker[] markers;
    private final List<ColumnDefinition> columns;
    private final boolean needsExactFloats;
    private final boolean columnsHaveMarkers;
    private final Map<Integer, ByteArrayOutputStream> longData = new HashMap<>();
    private int @Nullable [] types;
    private long longDataBytes;
    /** COM_STMT_SEND_LONG_DATA has no reply, so its error waits for the execution. */
    private @Nullable SqlException longDataError;

    private @Nullable Cursor cursor;

    /** @param database the current database at the time, which stays the statement's own */
    PreparedStatement(Tokens template, @Nullable String database, List<ColumnDefinition> columns) {
        this.template = template;
        this.database = database;
        this.markers = Marker.allOf(template, columns.size());
        this.columns = columns;
        this.needsExactFloats = columns.stream().anyMatch(BinaryRows::textIsLossy);
        this.columnsHaveMarkers = columns.stream().anyMatch(PreparedStatement::isLabelledWithMarker)
                || Arrays.stream(markers).anyMatch(marker -> marker.column() != Marker.NO_COLUMN);
    }

    /** Borrows {@code data}. */
    void addLongData(int parameter, ByteBuf data, long limit) {
        longDataBytes += data.readableBytes();
        if (parameter >= markers.length) {
            longDataError = ErrorCode.WRONG_ARGUMENTS.exception("mysqld_stmt_send_long_data");
        } else if (longDataBytes > limit) {
            longData.clear();
            longDataError = ErrorCode.LIMIT_EXCEEDED.exception("its long data is larger than max_allowed_packet");
        } else {
            longData.computeIfAbsent(parameter, index -> new ByteArrayOutputStream())
                    .writeBytes(ByteBufUtil.getBytes(data));
        }
    }

    /** The statement with this execution's values. Borrows what follows COM_STMT_EXECUTE's iteration count. */
    Tokens bind(ByteBuf values, Dialect dialect, long maxLength) {
        try {
            follow(dialect);
            if (longDataError != null) {
                throw longDataError;
            }
            if (markers.length == 0) {
                return template;
            }
            byte[] text = interpolate(values);
            if (text.length >= maxLength) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("with its values, it is larger than max_allowed_packet");
            }
            return Lexer.lex(text, 0, template.dialect());
        } finally {
            clearLongData();
        }
    }

    /** A shard reads the text under the session's present settings, so it must mean what it did at the PREPARE. */
    private void follow(Dialect dialect) {
        if (!dialect.equals(template.dialect())) {
            if (!template.readsAlikeIn(dialect)) {
                throw ErrorCode.NEEDS_REPREPARE.exception();
            }
            template = Lexer.lex(template.text(), 0, dialect);
        }
    }

    private byte[] interpolate(ByteBuf values) {
        ByteBuf nulls = values.readSlice((markers.length + Byte.SIZE - 1) / Byte.SIZE);
        int[] codes = readTypes(values);
        byte[] source = template.text();
        ByteBuf text = Unpooled.buffer(source.length + values.readableBytes() + BYTES_PER_VALUE * markers.length);
        int copied = 0;
        for (int i = 0; i < markers.length; i++) {
            int at = template.start(markers[i].token());
            // The spaces keep a value from joining its neighbours, as in "--5" or "AND5".
            // Before a string, which is then its alias, it takes parentheses.
            boolean enclosed = template.kind(markers[i].token() + 1) == TokenKind.STRING;
            text.writeBytes(source, copied, at - copied).writeByte(enclosed ? '(' : ' ');
            ColumnType type = ColumnType.of(codes[i] & 0xFF);
            ByteArrayOutputStream sentAhead = longData.isEmpty() ? null : longData.get(i);
            if (sentAhead != null) {
                ColumnType kind = type.name().endsWith("BLOB") ? type : ColumnType.VAR_STRING;
                ParameterLiterals.write(
                        text, kind, false, sentAhead.toByteArray(), markers[i].role(), template.dialect());
            } else if (type == ColumnType.NULL || (nulls.getByte(i / Byte.SIZE) & (1 << (i % Byte.SIZE))) != 0) {
                text.writeCharSequence(
                        markers[i].role() == Marker.Role.ROW_COUNT ? "0" : "NULL", StandardCharsets.US_ASCII);
            } else {
                boolean unsigned = (codes[i] & UNSIGNED_FLAG) != 0;
                byte[] value = BinaryValues.read(values, type, unsigned, BinaryValues.ANY_DECIMALS);
                ParameterLiterals.write(text, type, unsigned, value, markers[i].role(), template.dialect());
            }
            text.writeByte(enclosed ? ')' : ' ');
            copied = at + 1;
        }
        return ByteBufUtil.getBytes(text.writeBytes(source, copied, source.length - copied));
    }

    /** A client sends the types only when they have changed. */
    private int[] readTypes(ByteBuf values) {
        if (values.readBoolean()) {
            int[] codes = new int[markers.length];
            for (int i = 0; i < codes.length; i++) {
                codes[i] = values.readUnsignedShortLE();
            }
            types = codes;
        }
        if (types == null) {
            throw ErrorCode.WRONG_ARGUMENTS.exception(EXECUTE);
        }
        return types;
    }

    /** An execution's columns, labelled and typed by the statement's markers, and not by the literals in their place. */
    List<ColumnDefinition> labelled(List<ColumnDefinition> executed) {
        if (!columnsHaveMarkers || executed.size() != columns.size()) {
            return executed;
        }
        List<ColumnDefinition> labelled = new ArrayList<>(executed);
        for (int i = 0; i < columns.size(); i++) {
            if (isLabelledWithMarker(columns.get(i))) {
                labelled.set(i, executed.get(i).withName(columns.get(i).name()));
            }
        }
        for (int i = 0; i < markers.length; i++) {
            int column = markers[i].column();
            if (column != Marker.NO_COLUMN
                    && types != null
                    && template.dialect().version().mariaDb()) {
                labelled.set(column, typed(labelled.get(column), ColumnType.of(types[i] & 0xFF)));
            }
        }
        return labelled;
    }

    /** MariaDB gives a parameter back in the type that it came in. MySQL widens it, as it does a literal. */
    private static ColumnDefinition typed(ColumnDefinition column, ColumnType sent) {
        return !RETURNED_AS_SENT.contains(sent)
                ? column
                : new ColumnDefinition(
                        column.schema(),
                        column.table(),
                        column.originalTable(),
                        column.name(),
                        column.originalName(),
                        column.collation(),
                        column.length(),
                        sent,
                        column.flags(),
                        column.decimals());
    }

    private static boolean isLabelledWithMarker(ColumnDefinition column) {
        return Bytes.contains(column.name(), (byte) '?');
    }

    boolean needsExactFloats() {
        return needsExactFloats;
    }

    int parameterCount() {
        return markers.length;
    }

    @Nullable
    String database() {
        return database;
    }

    @Nullable
    Cursor cursor() {
        return cursor;
    }

    void setCursor(@Nullable Cursor opened) {
        if (cursor != null) {
            cursor.close();
        }
        cursor = opened;
    }

    void reset() {
        clearLongData();
        setCursor(null);
    }

    private void clearLongData() {
        longData.clear();
        longDataBytes = 0;
        longDataError = null;
    }
}
