package io.shardline.migration.verify;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What names a row on both sides: the {@linkplain ColumnPair#bytes bytes} of its key's columns, or its digest. */
final class RowKey implements Comparable<RowKey>, Spool.Item {
    private final byte[][] values;

    RowKey(byte[]... values) {
        this.values = values;
    }

    static RowKey read(DataInput in) throws IOException {
        byte[][] values = new byte[in.readByte()][];
        for (int at = 0; at < values.length; at++) {
            values[at] = new byte[in.readInt()];
            in.readFully(values[at]);
        }
        return new RowKey(values);
    }

    @Override
    public void write(DataOutput out) throws IOException {
        out.writeByte(values.length);
        for (byte[] value : values) {
            out.writeInt(value.length);
            out.write(value);
        }
    }

    @Override
    public int weight() {
        int weight = 48;
        for (byte[] value : values) {
            weight += 24 + value.length;
        }
        return weight;
    }

    byte[] value(int at) {
        return values[at];
    }

    /** Shorter values come first, which puts whole numbers in their order. */
    @Override
    public int compareTo(RowKey other) {
        for (int at = 0; at < values.length; at++) {
            int order = values[at].length != other.values[at].length
                    ? values[at].length - other.values[at].length
                    : Arrays.compareUnsigned(values[at], other.values[at]);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey that && Arrays.deepEquals(values, that.values);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(values);
    }
}
