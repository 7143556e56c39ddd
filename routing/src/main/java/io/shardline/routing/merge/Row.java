package io.shardline.routing.merge;

import io.shardline.protocol.Wire;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A reusable view of one text-protocol row: where each field lies in the payload. */
final class Row {
    private static final int NULL = -1;
    /** Object and array headers, and the reference that holds the row. */
    private static final int OVERHEAD_BYTES = 64;

    /** The start and end of each field. */
    private final int[] bounds;

    private byte[] bytes = {};

    Row(int columns) {
        bounds = new int[2 * columns];
    }

    Row load(byte[] payload) {
        bytes = payload;
        int at = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            int first = payload[at] & 0xFF;
            int start = at + prefixLength(first);
            at = start + fieldLength(payload, at, start);
            bounds[i] = first == Wire.NULL_VALUE ? NULL : start;
            bounds[i + 1] = at;
        }
        return this;
    }

    /** How many bytes the first {@code columns} fields of {@code payload} take. */
    static int lengthOf(byte[] payload, int columns) {
        int at = 0;
        for (int i = 0; i < columns; i++) {
            int start = at + prefixLength(payload[at] & 0xFF);
            at = start + fieldLength(payload, at, start);
        }
        return at;
    }

    private static int prefixLength(int first) {
        if (first <= Wire.NULL_VALUE) {
            return 1;
        }
        return first == 0xFC ? 3 : first == 0xFD ? 4 : 9;
    }

    private static int fieldLength(byte[] payload, int prefix, int start) {
        int first = payload[prefix] & 0xFF;
        if (first < Wire.NULL_VALUE) {
            return first;
        }
        int length = 0;
        for (int at = start - 1; at > prefix; at--) {
            length = length << 8 | (payload[at] & 0xFF);
        }
        return length;
    }

    /** A view that stays on this row when this one is loaded again. */
    Row copy() {
        Row copy = new Row(columns());
        copy.set(this);
        return copy;
    }

    void set(Row other) {
        bytes = other.bytes;
        System.arraycopy(other.bounds, 0, bounds, 0, bounds.length);
    }

    int columns() {
        return bounds.length / 2;
    }

    byte[] bytes() {
        return bytes;
    }

    boolean isNull(int column) {
        return bounds[2 * column] == NULL;
    }

    /** Where a field that is not NULL starts, after its length prefix. */
    int start(int column) {
        return bounds[2 * column];
    }

    int end(int column) {
        return bounds[2 * column + 1];
    }

    /** Where a field starts, with its length prefix. */
    int encodedStart(int column) {
        return column == 0 ? 0 : end(column - 1);
    }

    boolean holds(int column, byte[] value) {
        return Arrays.equals(bytes, start(column), end(column), value, 0, value.length);
    }

    String ascii(int column) {
        return new String(bytes, start(column), end(column) - start(column), StandardCharsets.US_ASCII);
    }

    BigDecimal decimal(int column) {
        return new BigDecimal(ascii(column));
    }

    /** The bits of a field that holds an unsigned 64-bit integer. */
    long unsigned(int column) {
        long value = 0;
        for (int at = start(column); at < end(column); at++) {
            value = value * 10 + (bytes[at] - '0');
        }
        return value;
    }

    /** The heap that a {@link #copy} keeps alive. */
    long footprint() {
        return OVERHEAD_BYTES + (long) bytes.length + (long) Integer.BYTES * bounds.length;
    }
}
