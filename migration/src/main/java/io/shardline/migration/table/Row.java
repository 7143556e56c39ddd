package io.shardline.migration.table;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of some {@link Columns}, each in its {@link Column}'s exact form. Rows with the same bytes are equal. */
public final class Row {
    /** What the JVM spends on an array and the reference to it. */
    private static final int OVERHEAD = 24;

    private final byte[] @Nullable [] values;

    /** Takes the array. */
    public Row(byte[] @Nullable [] values) {
        this.values = values;
    }

    public int size() {
        return values.length;
    }

    /** Null for NULL. The array is not to be changed. */
    public byte @Nullable [] value(int column) {
        return values[column];
    }

    /** The values at these indexes, which {@link Columns#indexesOf} gives. */
    public Row project(int[] indexes) {
        byte[] @Nullable [] chosen = new byte[indexes.length][];
        for (int index = 0; index < indexes.length; index++) {
            chosen[index] = values[indexes[index]];
        }
        return new Row(chosen);
    }

    /** Roughly the memory that it takes. */
    public long bytes() {
        long bytes = OVERHEAD;
        for (byte[] value : values) {
            bytes += OVERHEAD + (value == null ? 0 : value.length);
        }
        return bytes;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Row that && Arrays.deepEquals(values, that.values);
    }

    /** With the usual multiplier of 31, rows of decimal digits collide by the thousand. */
    @Override
    public int hashCode() {
        int hash = 0;
        for (byte[] value : values) {
            if (value != null) {
                for (byte each : value) {
                    hash = (hash ^ each) * 0x01000193;
                }
            }
            hash = Integer.rotateLeft(hash, 13) + 1;
        }
        return hash;
    }
}
