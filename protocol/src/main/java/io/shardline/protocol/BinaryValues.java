package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Single values between the binary protocol and text, without loss. Every method borrows its buffers. */
public final class BinaryValues {
    /** As a number of decimals: show fractional seconds only if there are any. */
    public static final int ANY_DECIMALS = -1;

    private BinaryValues() {}

    /** Reads a value as text. A FLOAT gets all the digits of the DOUBLE that equals it. */
    public static byte[] read(ByteBuf in, ColumnType type, boolean unsigned, int decimals) {
        String text = readFixed(in, type, unsigned, decimals);
        return text == null ? Wire.readString(in) : text.getBytes(StandardCharsets.US_ASCII);
    }

    private static @Nullable String readFixed(ByteBuf in, ColumnType type, boolean unsigned, int decimals) {
        return switch (type) {
            case TINY -> Integer.toString(unsigned ? in.readUnsignedByte() : in.readByte());
            case SHORT, YEAR -> Integer.toString(unsigned ? in.readUnsignedShortLE() : in.readShortLE());
            case LONG, INT24 -> Long.toString(unsigned ? in.readUnsignedIntLE() : in.readIntLE());
            case LONGLONG -> unsigned ? Long.toUnsignedString(in.readLongLE()) : Long.toString(in.readLongLE());
            case FLOAT -> Double.toString(in.readFloatLE());
            case DOUBLE -> Double.toString(in.readDoubleLE());
            case DATE, NEWDATE -> BinaryTemporals.readDate(in, false, decimals);
            case DATETIME, TIMESTAMP -> BinaryTemporals.readDate(in, true, decimals);
            case TIME -> BinaryTemporals.readTime(in, decimals);
            default -> null;
        };
    }

    /** Takes a binary row's next value to a text row. */
    static void toText(ByteBuf row, ColumnDefinition column, ByteBuf out) {
        String text = readFixed(row, column.type(), column.has(ColumnDefinition.UNSIGNED), column.decimals());
        if (text == null) {
            copyString(row, Wire.readStringLength(row), out);
        } else {
            Wire.writeLength(out, text.length());
            ByteBufUtil.writeAscii(out, text);
        }
    }

    /** Takes a text row's next value, which is not NULL, to a binary row. */
    static void fromText(ByteBuf row, ColumnType type, ByteBuf out) {
        int length = Wire.readStringLength(row);
        switch (type) {
            case TINY -> out.writeByte((int) integer(row, length));
            case SHORT, YEAR -> out.writeShortLE((int) integer(row, length));
            case LONG, INT24 -> out.writeIntLE((int) integer(row, length));
            case LONGLONG -> out.writeLongLE(integer(row, length));
            case FLOAT -> out.writeFloatLE((float) real(row, length));
            case DOUBLE -> out.writeDoubleLE(real(row, length));
            case DATE, NEWDATE, DATETIME, TIMESTAMP -> BinaryTemporals.writeDate(row.readSlice(length), out);
            case TIME -> BinaryTemporals.writeTime(row.readSlice(length), out);
            default -> copyString(row, length, out);
        }
    }

    private static void copyString(ByteBuf row, int length, ByteBuf out) {
        Wire.writeLength(out, length);
        out.writeBytes(row, length);
    }

    /** Unsigned values past 2^63 wrap around to the right bits. */
    private static long integer(ByteBuf row, int length) {
        int start = row.readerIndex();
        boolean negative = length > 0 && row.getByte(start) == '-';
        long value = 0;
        for (int at = negative ? 1 : 0; at < length; at++) {
            int digit = row.getByte(start + at) - '0';
            if (digit < 0 || digit > 9) {
                throw new NumberFormatException("An integer column holds other text");
            }
            value = value * 10 + digit;
        }
        row.skipBytes(length);
        return negative ? -value : value;
    }

    private static double real(ByteBuf row, int length) {
        return Double.parseDouble(row.readString(length, StandardCharsets.US_ASCII));
    }
}
