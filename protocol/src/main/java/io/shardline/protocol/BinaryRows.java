package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** Converts rows between the text and binary protocols. Every method borrows its buffers. */
public final class BinaryRows {
    /** The NULL bitmap of a result row leaves its first two bits unused. */
    private static final int BITMAP_OFFSET = 2;

    private BinaryRows() {}

    /** Whether the server's text for this column has fewer digits than its binary value. */
    public static boolean textIsLossy(ColumnDefinition column) {
        return column.type() == ColumnType.FLOAT
                || (column.type() == ColumnType.DOUBLE && column.decimals() < ColumnDefinition.FLOATING_DECIMALS);
    }

    public static void fromText(ByteBuf textRow, List<ColumnDefinition> columns, ByteBuf out) {
        int bitmap = out.writeByte(OkPacket.HEADER).writerIndex();
        out.writeZero(bitmapLength(columns));
        for (int i = 0; i < columns.size(); i++) {
            if (TextRows.skipNull(textRow)) {
                int at = bitmap + (i + BITMAP_OFFSET) / Byte.SIZE;
                out.setByte(at, out.getByte(at) | mask(i));
            } else {
                BinaryValues.fromText(textRow, columns.get(i).type(), out);
            }
        }
    }

    public static void toText(ByteBuf binaryRow, List<ColumnDefinition> columns, ByteBuf out) {
        int bitmap = binaryRow.readerIndex() + 1;
        binaryRow.skipBytes(1 + bitmapLength(columns));
        for (int i = 0; i < columns.size(); i++) {
            ColumnDefinition column = columns.get(i);
            if ((binaryRow.getByte(bitmap + (i + BITMAP_OFFSET) / Byte.SIZE) & mask(i)) != 0) {
                out.writeByte(Wire.NULL_VALUE);
            } else {
                BinaryValues.toText(binaryRow, column, out);
            }
        }
    }

    private static int bitmapLength(List<ColumnDefinition> columns) {
        return (columns.size() + BITMAP_OFFSET + Byte.SIZE - 1) / Byte.SIZE;
    }

    private static int mask(int column) {
        return 1 << ((column + BITMAP_OFFSET) % Byte.SIZE);
    }
}
