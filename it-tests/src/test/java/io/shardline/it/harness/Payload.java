package io.shardline.it.harness;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Builds a packet's payload, and reads the protocol's variable-length fields from a little-endian buffer. */
public final class Payload {
    private static final int FIRST_LENGTH_MARKER = 0xfb;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public static Payload command(int code) {
        return new Payload().integer(1, code);
    }

    public Payload integer(int width, long value) {
        for (int i = 0; i < width; i++) {
            bytes.write((int) (value >>> (8 * i)));
        }
        return this;
    }

    public Payload bytes(byte[] value) {
        bytes.writeBytes(value);
        return this;
    }

    public Payload text(String value) {
        return bytes(value.getBytes(StandardCharsets.UTF_8));
    }

    public Payload nulTerminated(String value) {
        return text(value).integer(1, 0);
    }

    public Payload lengthEncoded(byte[] value) {
        Payload counted = value.length < FIRST_LENGTH_MARKER
                ? integer(1, value.length)
                : integer(1, 0xfe).integer(8, value.length);
        return counted.bytes(value);
    }

    public byte[] toArray() {
        return bytes.toByteArray();
    }

    public static long readInteger(ByteBuffer in, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (in.get() & 0xffL) << (8 * i);
        }
        return value;
    }

    public static long readLength(ByteBuffer in) {
        int first = in.get() & 0xff;
        return switch (first) {
            case 0xfc -> readInteger(in, 2);
            case 0xfd -> readInteger(in, 3);
            case 0xfe -> readInteger(in, 8);
            default -> first;
        };
    }

    public static byte[] readBytes(ByteBuffer in, long count) {
        byte[] value = new byte[Math.toIntExact(count)];
        in.get(value);
        return value;
    }

    public static byte[] readLengthEncoded(ByteBuffer in) {
        return readBytes(in, readLength(in));
    }

    public static String readNulTerminated(ByteBuffer in) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (byte next = in.get(); next != 0; next = in.get()) {
            text.write(next);
        }
        return text.toString(StandardCharsets.UTF_8);
    }
}
