package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.protocol.BinaryRows;
import io.shardline.protocol.BinaryValues;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Template;
import io.shardline.routing.lex.Tokens;
import io.shardline.server.session.PreparedMemory;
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
    private static final Set<ColumnType> RETURNED_AS_SENT = EnumSet.of(
            ColumnType.TINY,
            ColumnType.SHORT,
            ColumnType.LONG,
            ColumnType.LONGLONG,
            ColumnType.FLOAT,
            ColumnType.TIMESTAMP,
            ColumnType.STRING,
            ColumnType.BLOB);

    private final PreparedMemory memory;
    private final long size;
    private Template template;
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
    PreparedStatement(
            Tokens template, @Nullable String database, List<ColumnDefinition> columns, PreparedMemory memory) {
        this.memory = memory;
        this.template = new Template(template);
        this.database = database;
        this.markers = Marker.allOf(template, columns.size());
        this.columns = columns;
        this.needsExactFloats = columns.stream().anyMatch(BinaryRows::textIsLossy);
        this.columnsHaveMarkers = columns.stream().anyMatch(Template::isLabelledWithMarker)
                || Arrays.stream(markers).anyMatch(marker -> marker.column() != Marker.NO_COLUMN);
        this.size = memory.add(template, columns.size());
    }

    /** Borrows {@code data}. */
    void addLongData(int parameter, ByteBuf data, long limit) {
        if (longDataError != null) {
            return;
        }
        if (parameter >= markers.length) {
            longDataError = ErrorCode.WRONG_ARGUMENTS.exception("mysqld_stmt_send_long_data");
        } else if (!memory.addLongData(data.readableBytes(), limit)) {
            clearLongData();
            longDataError =
                    ErrorCode.LIMIT_EXCEEDED.exception("the session's long data is larger than max_allowed_packet");
        } else {
            longDataBytes += data.readableBytes();
            longData.computeIfAbsent(parameter, index -> new ByteArrayOutputStream())
                    .writeBytes(ByteBufUtil.getBytes(data));
        }
    }

    /** The statement with this execution's values. Borrows what follows COM_STMT_EXECUTE's iteration count. */
    Tokens bind(ByteBuf values, Dialect dialect, long maxLength) {
        try {
            template = template.in(dialect);
            if (longDataError != null) {
                throw longDataError;
            }
            return markers.length == 0 ? template.tokens() : template.fill(valuesOf(values, dialect), maxLength);
        } finally {
            clearLongData();
        }
    }

    private Template.Values valuesOf(ByteBuf values, Dialect dialect) {
        ByteBuf nulls = values.readSlice((markers.length + Byte.SIZE - 1) / Byte.SIZE);
        int[] codes = readTypes(values);
        return (i, text) -> {
            ColumnType type = ColumnType.of(codes[i] & 0xFF);
            ByteArrayOutputStream sentAhead = longData.isEmpty() ? null : longData.get(i);
            if (sentAhead != null) {
                ColumnType kind = type.name().endsWith("BLOB") ? type : ColumnType.VAR_STRING;
                ParameterLiterals.write(text, kind, false, sentAhead.toByteArray(), markers[i].role(), dialect);
            } else if (type == ColumnType.NULL || (nulls.getByte(i / Byte.SIZE) & (1 << (i % Byte.SIZE))) != 0) {
                text.writeCharSequence(
                        markers[i].role() == Marker.Role.ROW_COUNT ? "0" : "NULL", StandardCharsets.US_ASCII);
            } else {
                boolean unsigned = (codes[i] & UNSIGNED_FLAG) != 0;
                byte[] value = BinaryValues.read(values, type, unsigned, BinaryValues.ANY_DECIMALS);
                ParameterLiterals.write(text, type, unsigned, value, markers[i].role(), dialect);
            }
        };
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
        List<ColumnDefinition> labelled = new ArrayList<>(Template.labelled(executed, columns));
        for (int i = 0; i < markers.length; i++) {
            int column = markers[i].column();
            if (column != Marker.NO_COLUMN
                    && types != null
                    && template.tokens().dialect().version().mariaDb()) {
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

    /** Whether {@link #labelled} may give a column another type than the server did. */
    boolean retypesColumns() {
        return columnsHaveMarkers;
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

    void close() {
        reset();
        memory.remove(size);
    }

    private void clearLongData() {
        memory.removeLongData(longDataBytes);
        longData.clear();
        longDataBytes = 0;
        longDataError = null;
    }
}
