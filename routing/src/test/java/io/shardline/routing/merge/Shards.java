package io.shardline.routing.merge;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.Wire;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** Feeds rows, written as {@code a|b|NULL}, to a merge the way sockets would: a few at a time, in a seeded order. */
final class Shards {
    private Shards() {}

    /** An input that has only the rows delivered so far. */
    static final class Input implements RowSource {
        private final Deque<String> pending;
        private final Deque<byte[]> arrived = new ArrayDeque<>();
        private boolean closed;

        Input(List<String> rows) {
            pending = new ArrayDeque<>(rows);
        }

        /** Delivers one row, or else the end. */
        void deliver() {
            if (pending.isEmpty()) {
                closed = true;
            } else {
                arrived.add(encode(pending.remove()));
            }
        }

        @Override
        public byte[] poll() {
            return arrived.poll();
        }

        @Override
        public boolean ended() {
            return closed && arrived.isEmpty();
        }
    }

    static ColumnDefinition column(ColumnType type, int decimals) {
        byte[] none = {};
        return new ColumnDefinition(
                none, none, none, none, none, ColumnDefinition.BINARY_COLLATION, 0, type, 0, decimals);
    }

    static ColumnDefinition column(ColumnType type) {
        return column(type, type == ColumnType.DOUBLE ? ColumnDefinition.FLOATING_DECIMALS : 0);
    }

    static Operand at(int column) {
        return Operand.plain("c" + column, column);
    }

    static List<SortKey> by(int column) {
        return List.of(new SortKey(at(column), false));
    }

    static List<String> merge(Pipeline pipeline, List<ColumnDefinition> columns, List<List<String>> shards) {
        return merge(pipeline, Limit.NONE, columns, shards);
    }

    static List<String> merge(
            Pipeline pipeline, Limit limit, List<ColumnDefinition> columns, List<List<String>> shards) {
        return merge(pipeline.bind(limit, 4), columns, shards);
    }

    static List<String> merge(Merge merge, List<ColumnDefinition> columns, List<List<String>> shards) {
        List<Input> inputs = shards.stream().map(Input::new).toList();
        MergedRows merged = merge.open(columns, List.copyOf(inputs));
        Random random = new Random(shards.hashCode());
        List<String> rows = new ArrayList<>();
        while (true) {
            boolean allDelivered = inputs.stream().allMatch(input -> input.closed);
            for (byte[] row = merged.poll(); row != null; row = merged.poll()) {
                rows.add(decode(row));
            }
            if (merged.ended()) {
                return rows;
            }
            if (allDelivered) {
                throw new AssertionError("The merge waits although every input has ended");
            }
            inputs.get(random.nextInt(inputs.size())).deliver();
        }
    }

    static byte[] encode(String row) {
        ByteBuf out = Unpooled.buffer();
        for (String field : row.split("\\|", -1)) {
            if (field.equals("NULL")) {
                out.writeByte(Wire.NULL_VALUE);
            } else {
                Wire.writeString(out, field.getBytes(StandardCharsets.ISO_8859_1));
            }
        }
        return ByteBufUtil.getBytes(out);
    }

    static String decode(byte[] row) {
        ByteBuf in = Unpooled.wrappedBuffer(row);
        StringJoiner fields = new StringJoiner("|");
        while (in.isReadable()) {
            if (in.getUnsignedByte(in.readerIndex()) == Wire.NULL_VALUE) {
                in.skipBytes(1);
                fields.add("NULL");
            } else {
                fields.add(new String(Wire.readString(in), StandardCharsets.ISO_8859_1));
            }
        }
        return fields.toString();
    }
}
