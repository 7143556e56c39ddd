package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;

/** One column of a result. Names are bytes in the session's result character set. */
public record ColumnDefinition(
        byte[] schema,
        byte[] table,
        byte[] originalTable,
        byte[] name,
        byte[] originalName,
        int collation,
        long length,
        ColumnType type,
        int flags,
        int decimals) {
    public static final int NOT_NULL = 0x1;
    public static final int UNSIGNED = 0x20;
    public static final int ZEROFILL = 0x40;
    public static final int BINARY = 0x80;
    public static final int ENUM = 0x100;
    public static final int SET = 0x800;

    public static final int BINARY_COLLATION = 63;
    /** From this {@code decimals} up, a FLOAT or DOUBLE is printed with as many digits as it needs. */
    public static final int FLOATING_DECIMALS = 31;

    private static final byte[] CATALOG = "def".getBytes(StandardCharsets.US_ASCII);
    private static final byte[] NONE = {};
    private static final int FIXED_FIELDS_LENGTH = 12;

    /** A column of no table. */
    public static ColumnDefinition computed(byte[] name, ColumnType type, int collation, long length, int flags) {
        return new ColumnDefinition(NONE, NONE, NONE, name, NONE, collation, length, type, flags, 0);
    }

    /** Borrows {@code payload}. */
    public static ColumnDefinition read(ByteBuf payload) {
        payload.skipBytes(Wire.readStringLength(payload));
        return new ColumnDefinition(
                Wire.readString(payload),
                Wire.readString(payload),
                Wire.readString(payload),
                Wire.readString(payload),
                Wire.readString(payload),
                payload.skipBytes(1).readUnsignedShortLE(),
                payload.readUnsignedIntLE(),
                ColumnType.of(payload.readUnsignedByte()),
                payload.readUnsignedShortLE(),
                payload.readUnsignedByte());
    }

    public void write(ByteBuf out) {
        Wire.writeString(out, CATALOG);
        Wire.writeString(out, schema);
        Wire.writeString(out, table);
        Wire.writeString(out, originalTable);
        Wire.writeString(out, name);
        Wire.writeString(out, originalName);
        out.writeByte(FIXED_FIELDS_LENGTH).writeShortLE(collation).writeIntLE((int) length);
        out.writeByte(type.code()).writeShortLE(flags).writeByte(decimals).writeShortLE(0);
    }

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    public ColumnDefinition withName(byte[] label) {
        return new ColumnDefinition(
                schema, table, originalTable, label, originalName, collation, length, type, flags, decimals);
    }

    public ColumnDefinition withOrigin(byte[] newSchema, byte[] newTable, byte[] newOriginalTable) {
        return new ColumnDefinition(
                newSchema, newTable, newOriginalTable, name, originalName, collation, length, type, flags, decimals);
    }
}
