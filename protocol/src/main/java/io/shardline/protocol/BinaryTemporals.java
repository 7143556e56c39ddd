package io.shardline.protocol;

import io.netty.buffer.ByteBuf;

/** Dates and times between the binary protocol's fields and the server's text. Every method borrows its buffers. */
final class BinaryTemporals {
    static final int MICROSECOND_DIGITS = 6;

    private BinaryTemporals() {}

    /** Reads a DATE, DATETIME or TIMESTAMP; {@code decimals} below 0 shows a fraction only if there is one. */
    static String readDate(ByteBuf in, boolean withTime, int decimals) {
        ByteBuf value = in.readSlice(in.readUnsignedByte());
        StringBuilder text = new StringBuilder();
        pad(text, value.isReadable() ? value.readUnsignedShortLE() : 0, 4);
        pad(text.append('-'), nextByte(value), 2);
        pad(text.append('-'), nextByte(value), 2);
        if (withTime) {
            appendClock(text.append(' '), 0, value, decimals);
        }
        return text.toString();
    }

    static String readTime(ByteBuf in, int decimals) {
        ByteBuf value = in.readSlice(in.readUnsignedByte());
        StringBuilder text = new StringBuilder(nextByte(value) == 0 ? "" : "-");
        appendClock(text, value.isReadable() ? value.readUnsignedIntLE() : 0, value, decimals);
        return text.toString();
    }

    private static void appendClock(StringBuilder text, long days, ByteBuf value, int decimals) {
        pad(text, days * 24 + nextByte(value), 2);
        pad(text.append(':'), nextByte(value), 2);
        pad(text.append(':'), nextByte(value), 2);
        long microseconds = value.isReadable() ? value.readUnsignedIntLE() : 0;
        boolean fixed = decimals >= 0 && decimals <= MICROSECOND_DIGITS;
        int digits = fixed ? decimals : microseconds == 0 ? 0 : MICROSECOND_DIGITS;
        if (digits > 0) {
            pad(text.append('.'), microseconds, MICROSECOND_DIGITS);
            text.setLength(text.length() - (MICROSECOND_DIGITS - digits));
        }
    }

    private static int nextByte(ByteBuf value) {
        return value.isReadable() ? value.readUnsignedByte() : 0;
    }

    private static void pad(StringBuilder text, long number, int width) {
        String digits = Long.toString(number);
        text.append("0".repeat(Math.max(0, width - digits.length()))).append(digits);
    }

    /** Writes a DATE, DATETIME or TIMESTAMP in its shortest form, as servers do. */
    static void writeDate(ByteBuf text, ByteBuf out) {
        int year = field(text);
        int month = field(text);
        int day = field(text);
        int hour = field(text);
        int minute = field(text);
        int second = field(text);
        int microseconds = fraction(text);
        int length = microseconds != 0 ? 11 : (hour | minute | second) != 0 ? 7 : (year | month | day) != 0 ? 4 : 0;
        int start = out.writeByte(length).writerIndex();
        out.writeShortLE(year).writeByte(month).writeByte(day);
        out.writeByte(hour).writeByte(minute).writeByte(second).writeIntLE(microseconds);
        out.writerIndex(start + length);
    }

    static void writeTime(ByteBuf text, ByteBuf out) {
        int negative = Wire.peek(text) == '-' ? 1 : 0;
        int hours = field(text.skipBytes(negative));
        int minute = field(text);
        int second = field(text);
        int microseconds = fraction(text);
        int length = microseconds != 0 ? 12 : (hours | minute | second) != 0 ? 8 : 0;
        int start = out.writeByte(length).writerIndex();
        out.writeByte(negative).writeIntLE(hours / 24);
        out.writeByte(hours % 24).writeByte(minute).writeByte(second).writeIntLE(microseconds);
        out.writerIndex(start + length);
    }

    /** Reads digits and the separator after them. */
    private static int field(ByteBuf text) {
        int value = 0;
        while (text.isReadable()) {
            int digit = text.readByte() - '0';
            if (digit < 0 || digit > 9) {
                break;
            }
            value = value * 10 + digit;
        }
        return value;
    }

    private static int fraction(ByteBuf text) {
        int value = 0;
        for (int i = 0; i < MICROSECOND_DIGITS; i++) {
            value = value * 10 + (text.isReadable() ? text.readByte() - '0' : 0);
        }
        return value;
    }
}
