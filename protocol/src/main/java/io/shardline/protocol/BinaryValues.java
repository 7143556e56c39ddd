package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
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

    /** Writes the value that {@code text} spells. */
    static void write(ByteBuf text, ColumnType type, ByteBuf out) {
        switch (type) {
            case TINY -> out.writeByte((int) integer(text));
            case SHORT, YEAR -> out.writeShortLE((int) integer(text));
            case LONG, INT24 -> out.writeIntLE((int) integer(text));
            case LONGLONG -> out.writeLongLE(integer(text));
            case FLOAT -> out.writeFloatLE((float) real(text));
            case DOUBLE -> out.writeDoubleLE(real(text));
            case DATE, NEWDATE, DATETIME, TIMESTAMP -> BinaryTemporals.writeDate(text, out);
            case TIME -> BinaryTemporals.writeTime(text, out);
            default -> {
                Wire.writeLength(out, text.readableBytes());
                out.writeBytes(text);
            }
        }
    }

    /** Unsigned values past 2^63 wrap around to the right bits. */
    private static long integer(ByteBuf text) {
        boolean negative = Wire.peek(text) == '-';
        text.skipBytes(negative ? 1 : 0);
        long value = 0;
        while (text.isReadable()) {
            int digit = text.readByte() - '0';
            if (digit < 0 || digit > 9) {
                throw new NumberFormatException("An integer column holds other text");
            }
            value = value * 10 + digit;
        }
        return negative ? -value : value;
    }

    private static double real(ByteBuf text) {
        return Double.parseDouble(text.toString(StandardCharsets.US_ASCII));
    }
}
