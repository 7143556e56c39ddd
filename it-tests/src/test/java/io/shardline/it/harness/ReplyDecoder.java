package io.shardline.it.harness;

import static io.shardline.it.harness.Payload.readBytes;
import static io.shardline.it.harness.Payload.readInteger;
import static io.shardline.it.harness.Payload.readLength;
import static io.shardline.it.harness.Payload.readLengthEncoded;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.MysqlType;
import io.shardline.it.harness.Reply.Column;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Decodes the packets of a reply. */
public final class ReplyDecoder {
    private static final int UNSIGNED_FLAG = 0x20;
    private static final byte TEXT_NULL = (byte) 0xfb;
    private static final int NULL_BITMAP_OFFSET = 2;

    private ReplyDecoder() {}

    static Reply.Ok ok(ByteBuffer in) {
        in.get();
        return new Reply.Ok(
                readLength(in),
                readLength(in),
                (int) readInteger(in, 2),
                (int) readInteger(in, 2),
                in.hasRemaining() ? new String(readLengthEncoded(in), UTF_8) : "");
    }

    static Reply.Failure failure(ByteBuffer in) {
        in.get();
        int code = (int) readInteger(in, 2);
        String state = in.get(in.position()) == '#' ? new String(readBytes(in, 6), UTF_8).substring(1) : "";
        return new Reply.Failure(code, state, new String(readBytes(in, in.remaining()), UTF_8));
    }

    public static Column column(ByteBuffer in) {
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            names.add(new String(readLengthEncoded(in), UTF_8));
        }
        readLength(in);
        return new Column(
                names.get(1),
                names.get(2),
                names.get(3),
                names.get(4),
                names.get(5),
                (int) readInteger(in, 2),
                readInteger(in, 4),
                (int) readInteger(in, 1),
                (int) readInteger(in, 2),
                (int) readInteger(in, 1));
    }

    static List<String> textRow(ByteBuffer in, List<Column> columns) {
        List<String> row = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            if (in.get(in.position()) == TEXT_NULL) {
                in.get();
                row.add(null);
            } else {
                row.add(new String(readLengthEncoded(in), ISO_8859_1));
            }
        }
        assertThat(in.remaining()).as("bytes after the row's last value").isZero();
        return row;
    }

    public static List<String> binaryRow(ByteBuffer in, List<Column> columns) {
        in.get();
        BitSet nulls = BitSet.valueOf(readBytes(in, (columns.size() + NULL_BITMAP_OFFSET + 7) / 8));
        List<String> row = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            row.add(nulls.get(i + NULL_BITMAP_OFFSET) ? null : binaryValue(in, columns.get(i)));
        }
        assertThat(in.remaining()).as("bytes after the row's last value").isZero();
        return row;
    }

    private static String binaryValue(ByteBuffer in, Column column) {
        return switch (column.type()) {
            case MysqlType.FIELD_TYPE_TINY -> integer(in, 1, column);
            case MysqlType.FIELD_TYPE_SHORT, MysqlType.FIELD_TYPE_YEAR -> integer(in, 2, column);
            case MysqlType.FIELD_TYPE_LONG, MysqlType.FIELD_TYPE_INT24 -> integer(in, 4, column);
            case MysqlType.FIELD_TYPE_LONGLONG -> integer(in, 8, column);
            case MysqlType.FIELD_TYPE_FLOAT -> Double.toString(in.getFloat());
            case MysqlType.FIELD_TYPE_DOUBLE -> Double.toString(in.getDouble());
            case MysqlType.FIELD_TYPE_DATE, MysqlType.FIELD_TYPE_DATETIME, MysqlType.FIELD_TYPE_TIMESTAMP -> {
                ByteBuffer at = withOmittedZeros(in);
                yield "%04d-%02d-%02d %02d:%02d:%02d.%06d"
                        .formatted(at.getShort(), at.get(), at.get(), at.get(), at.get(), at.get(), at.getInt());
            }
            case MysqlType.FIELD_TYPE_TIME -> {
                ByteBuffer at = withOmittedZeros(in);
                yield "%s%02d:%02d:%02d.%06d"
                        .formatted(
                                at.get() == 0 ? "" : "-", at.getInt() * 24 + at.get(), at.get(), at.get(), at.getInt());
            }
            default -> new String(readLengthEncoded(in), ISO_8859_1);
        };
    }

    private static String integer(ByteBuffer in, int width, Column column) {
        long value = readInteger(in, width);
        int unusedBits = 64 - 8 * width;
        return (column.flags() & UNSIGNED_FLAG) != 0
                ? Long.toUnsignedString(value)
                : Long.toString((value << unusedBits) >> unusedBits);
    }

    private static ByteBuffer withOmittedZeros(ByteBuffer in) {
        return ByteBuffer.wrap(Arrays.copyOf(readLengthEncoded(in), 12)).order(ByteOrder.LITTLE_ENDIAN);
    }
}
