package io.shardline.migration.stream;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.shardline.migration.table.Column;
import io.shardline.routing.schema.ColumnSchema;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How one column's values are laid out in row events. Any value can be skipped, and one that can be in a key can be read,
 * in the form that {@link Column} writes as a literal.
 */
record Cell(int type, int meta) {
    private static final int TINY = 1;
    private static final int SHORT = 2;
    private static final int LONG = 3;
    private static final int FLOAT = 4;
    private static final int DOUBLE = 5;
    private static final int LONGLONG = 8;
    private static final int INT24 = 9;
    private static final int DATE = 10;
    private static final int YEAR = 13;
    private static final int VARCHAR = 15;
    private static final int BIT = 16;
    private static final int TIMESTAMP = 17;
    private static final int DATETIME = 18;
    private static final int TIME = 19;
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;
    private static final int VECTOR = 242;
    private static final int JSON = 245;
    private static final int DECIMAL = 246;
    private static final int ENUM = 247;
    private static final int SET = 248;
    private static final int BLOB = 252;
    private static final int STRING = 254;
    private static final int GEOMETRY = 255;

    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    /** Takes a column's share of a table map's metadata. */
    static Cell of(int type, ByteBuffer metadata) {
        return switch (type) {
            case TINY, SHORT, LONG, LONGLONG, INT24, DATE, YEAR -> new Cell(type, 0);
            case FLOAT, DOUBLE, TIMESTAMP, DATETIME, TIME, BLOB, COMPRESSED_BLOB, VECTOR, JSON, GEOMETRY ->
                new Cell(type, metadata.get() & 0xFF);
            case VARCHAR, COMPRESSED_VARCHAR, DECIMAL -> new Cell(type, metadata.getShort() & 0xFFFF);
            case BIT -> new Cell(type, (metadata.get() == 0 ? 0 : 1) + metadata.get());
            case STRING -> {
                int real = metadata.get() & 0xFF;
                // The length's two highest bits are stored, inverted, in the real type.
                yield new Cell(real | 0x30, (metadata.get() & 0xFF) | ((real & 0x30) ^ 0x30) << 4);
            }
            default -> throw new UnreadableChangeException("it has a column of unknown type " + type);
        };
    }

    void skip(ByteBuffer in) {
        Event.skip(in, length(in));
    }

    /** Consumes the length, where the value starts with it. */
    private int length(ByteBuffer in) {
        return switch (type) {
            case TINY, YEAR -> 1;
            case SHORT -> 2;
            case INT24, DATE -> 3;
            case LONG -> 4;
            case LONGLONG -> 8;
            case FLOAT, DOUBLE, BIT, ENUM, SET -> meta;
            case TIME -> 3 + fractionBytes();
            case TIMESTAMP -> 4 + fractionBytes();
            case DATETIME -> 5 + fractionBytes();
            case DECIMAL -> decimalBytes(wholeDigits()) + decimalBytes(scale());
            case VARCHAR, COMPRESSED_VARCHAR, STRING -> (int) Event.littleEndian(in, meta > 0xFF ? 2 : 1);
            default -> Math.toIntExact(Event.littleEndian(in, meta));
        };
    }

    byte[] read(ByteBuffer in, ColumnSchema column) {
        int length = length(in);
        if (type == VARCHAR || type == BLOB || (type == STRING && column.charset() != null)) {
            return Event.bytes(in, length);
        }
        if (type == STRING && column.dataType().equals("binary")) {
            return padded(in, length);
        }
        String text = switch (type) {
            case TINY, SHORT, INT24, LONG, LONGLONG -> integer(in, length, column);
            case ENUM, SET -> Long.toUnsignedString(Event.littleEndian(in, length));
            case BIT -> Long.toUnsignedString(Event.bigEndian(in, length));
            case FLOAT -> Double.toString(in.getFloat());
            case DOUBLE -> Double.toString(in.getDouble());
            case DECIMAL -> decimal(Event.bytes(in, length));
            case YEAR -> year(in.get() & 0xFF);
            case DATE -> date((int) Event.littleEndian(in, length));
            case DATETIME -> dateTime(in);
            case TIMESTAMP -> timestamp(in);
            case TIME -> time(in, length);
            case STRING -> address(padded(in, length), column);
            default -> throw new UnreadableChangeException("its column '" + column.name() + "' cannot name a row");
        };
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    /** Fixed-length values are logged without their trailing zeros. */
    private byte[] padded(ByteBuffer in, int length) {
        return Arrays.copyOf(Event.bytes(in, length), meta);
    }

    private static String integer(ByteBuffer in, int length, ColumnSchema column) {
        long bits = Event.littleEndian(in, length);
        int unused = Long.SIZE - Byte.SIZE * length;
        return column.columnType().contains("unsigned")
                ? Long.toUnsignedString(bits)
                : Long.toString(bits << unused >> unused);
    }

    private int scale() {
        return meta >> Byte.SIZE;
    }

    private int wholeDigits() {
        return (meta & 0xFF) - scale();
    }

    private static int decimalBytes(int digits) {
        return digits / GROUP_DIGITS * Integer.BYTES + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
    }

    /** Groups of nine digits from the point outwards. The first bit is set, and then all are inverted if it is negative. */
    private String decimal(byte[] bytes) {
        boolean negative = bytes[0] >= 0;
        bytes[0] ^= (byte) 0x80;
        for (int index = 0; negative && index < bytes.length; index++) {
            bytes[index] = (byte) ~bytes[index];
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        StringBuilder digits = new StringBuilder(negative ? "-0" : "0");
        for (int left = wholeDigits(); left > 0; ) {
            int group = (left - 1) % GROUP_DIGITS + 1;
            digits.append(digits(Event.bigEndian(in, BYTES_FOR_DIGITS[group]), group));
            left -= group;
        }
        digits.append('.');
        for (int left = scale(); left > 0; left -= GROUP_DIGITS) {
            int group = Math.min(left, GROUP_DIGITS);
            digits.append(digits(Event.bigEndian(in, BYTES_FOR_DIGITS[group]), group));
        }
        return new BigDecimal(digits.toString()).toPlainString();
    }

    private static String digits(long value, int width) {
        return Strings.padStart(Long.toString(value), width, '0');
    }

    private static String year(int stored) {
        return stored == 0 ? "0000" : Integer.toString(1900 + stored);
    }

    private static String date(int packed) {
        return date(packed >> 9, packed >> 5 & 0xF, packed & 0x1F);
    }

    private static String date(long year, long month, long day) {
        return digits(year, 4) + "-" + digits(month, 2) + "-" + digits(day, 2);
    }

    private static String clock(long hour, long minute, long second) {
        return digits(hour, 2) + ":" + digits(minute, 2) + ":" + digits(second, 2);
    }

    private int fractionBytes() {
        return (meta + 1) / 2;
    }

    /** A fraction is stored with an even number of digits. */
    private String fraction(long stored) {
        return meta == 0 ? "" : "." + digits(stored, 2 * fractionBytes()).substring(0, meta);
    }

    private String dateTime(ByteBuffer in) {
        long packed = Event.bigEndian(in, 5);
        long months = packed >> 22 & 0x1FFFF;
        return date(months / 13, months % 13, packed >> 17 & 0x1F) + " "
                + clock(packed >> 12 & 0x1F, packed >> 6 & 0x3F, packed & 0x3F)
                + fraction(Event.bigEndian(in, fractionBytes()));
    }

    private String timestamp(ByteBuffer in) {
        long seconds = Event.bigEndian(in, 4);
        long fraction = Event.bigEndian(in, fractionBytes());
        LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        return (seconds == 0 && fraction == 0
                        ? "0000-00-00 00:00:00"
                        : date(utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth()) + " "
                                + clock(utc.getHour(), utc.getMinute(), utc.getSecond()))
                + fraction(fraction);
    }

    /** With its fraction, it is one signed number, stored with an offset of half its range. */
    private String time(ByteBuffer in, int length) {
        long signed = Event.bigEndian(in, length) - (1L << (Byte.SIZE * length - 1));
        int fractionBits = Byte.SIZE * fractionBytes();
        long whole = Math.abs(signed) >> fractionBits;
        return (signed < 0 ? "-" : "")
                + clock(whole >> 12 & 0x3FF, whole >> 6 & 0x3F, whole & 0x3F)
                + fraction(Math.abs(signed) & ((1L << fractionBits) - 1));
    }

    /** MariaDB's UUID, INET4 and INET6. */
    private static String address(byte[] bytes, ColumnSchema column) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return switch (column.dataType()) {
            case "uuid" -> new UUID(in.getLong(), in.getLong()).toString();
            case "inet4" ->
                IntStream.range(0, bytes.length)
                        .mapToObj(at -> Integer.toString(bytes[at] & 0xFF))
                        .collect(Collectors.joining("."));
            default ->
                String.join(":", Splitter.fixedLength(4).split(HexFormat.of().formatHex(bytes)));
        };
    }

    boolean isJson() {
        return type == JSON;
    }
}
