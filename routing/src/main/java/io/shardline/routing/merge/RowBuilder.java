package io.shardline.routing.merge;

import io.shardline.protocol.Wire;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Assembles a row from fields of other rows and from computed numbers. Reusable. */
final class RowBuilder {
    private static final byte[] NULL = {(byte) Wire.NULL_VALUE};

    // Each field as a slice that includes its length prefix.
    private final byte[][] sources;
    private final int[] starts;
    private final int[] ends;

    RowBuilder(int columns) {
        sources = new byte[columns][];
        starts = new int[columns];
        ends = new int[columns];
        Arrays.fill(sources, NULL);
        Arrays.fill(ends, NULL.length);
    }

    void copyAll(Row row) {
        for (int column = 0; column < sources.length; column++) {
            copy(column, row);
        }
    }

    void copy(int column, Row row) {
        set(column, row.bytes(), row.encodedStart(column), row.end(column));
    }

    void setNull(int column) {
        set(column, NULL, 0, NULL.length);
    }

    /** Sets a number's text, which is ASCII and at most a few hundred characters long. */
    void setNumber(int column, String text) {
        int length = text.length();
        byte[] prefix = length < Wire.NULL_VALUE
                ? new byte[] {(byte) length}
                : new byte[] {(byte) 0xFC, (byte) length, (byte) (length >> 8)};
        byte[] field = Arrays.copyOf(prefix, prefix.length + length);
        System.arraycopy(text.getBytes(StandardCharsets.US_ASCII), 0, field, prefix.length, length);
        set(column, field, 0, field.length);
    }

    private void set(int column, byte[] source, int start, int end) {
        sources[column] = source;
        starts[column] = start;
        ends[column] = end;
    }

    byte[] build() {
        int length = 0;
        for (int column = 0; column < sources.length; column++) {
            length += ends[column] - starts[column];
        }
        byte[] row = new byte[length];
        int at = 0;
        for (int column = 0; column < sources.length; column++) {
            System.arraycopy(sources[column], starts[column], row, at, ends[column] - starts[column]);
            at += ends[column] - starts[column];
        }
        return row;
    }
}
