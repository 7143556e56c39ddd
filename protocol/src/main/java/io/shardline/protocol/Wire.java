package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;

/** The protocol's basic encodings. Every method borrows its buffer. */
public final class Wire {
    /** Stands for NULL in a text row. */
    public static final int NULL_VALUE = 0xFB;

    private Wire() {}

    /** A payload's first byte, or -1 if it is empty. */
    public static int peek(ByteBuf in) {
        return in.isReadable() ? in.getUnsignedByte(in.readerIndex()) : -1;
    }

    /** Reads a length-encoded integer. */
    public static long readLength(ByteBuf in) {
        int first = in.readUnsignedByte();
        return switch (first) {
            case 0xFC -> in.readUnsignedShortLE();
            case 0xFD -> in.readUnsignedMediumLE();
            case 0xFE -> in.readLongLE();
            default -> first;
        };
    }

    /** Writes a length-encoded integer; {@code value} is unsigned. */
    public static void writeLength(ByteBuf out, long value) {
        if (value < 0 || value > 0xFFFFFF) {
            out.writeByte(0xFE).writeLongLE(value);
        } else if (value > 0xFFFF) {
            out.writeByte(0xFD).writeMediumLE((int) value);
        } else if (value >= NULL_VALUE) {
            out.writeByte(0xFC).writeShortLE((int) value);
        } else {
            out.writeByte((int) value);
        }
    }

    /** Reads the length of a length-encoded string, and checks that so many bytes follow. */
    public static int readStringLength(ByteBuf in) {
        long length = readLength(in);
        if (length < 0 || length > in.readableBytes()) {
            throw ErrorCode.MALFORMED_PACKET.exception();
        }
        return (int) length;
    }

    /** Reads a length-encoded string. */
    public static byte[] readString(ByteBuf in) {
        return readBytes(in, readStringLength(in));
    }

    public static void writeString(ByteBuf out, byte[] value) {
        writeLength(out, value.length);
        out.writeBytes(value);
    }

    public static byte[] readBytes(ByteBuf in, int length) {
        byte[] bytes = new byte[length];
        in.readBytes(bytes);
        return bytes;
    }

    /** Reads up to a NUL, or to the end where peers leave the last NUL out. */
    public static byte[] readTerminated(ByteBuf in) {
        int length = in.bytesBefore((byte) 0);
        byte[] bytes = readBytes(in, length < 0 ? in.readableBytes() : length);
        in.skipBytes(length < 0 ? 0 : 1);
        return bytes;
    }

    public static String readTerminatedText(ByteBuf in) {
        return new String(readTerminated(in), StandardCharsets.UTF_8);
    }

    public static void writeTerminated(ByteBuf out, String text) {
        out.writeCharSequence(text, StandardCharsets.UTF_8);
        out.writeByte(0);
    }
}
