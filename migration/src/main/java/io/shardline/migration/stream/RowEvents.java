package io.shardline.migration.stream;

import io.shardline.migration.table.Row;
import io.shardline.routing.schema.ColumnSchema;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads table maps, and the watched columns out of the row events that follow them. */
final class RowEvents {
    private static final int TABLE_ID = 6;
    private static final int FLAGS = 2;
    private static final int REMEMBERED_MAPS = 4096;

    interface Sink {
        void changed(int watch, Row row) throws InterruptedException;
    }

    /**
     * @param images 2 for an update, which has the row before and after
     * @param partial whether the later image may give only the differences of JSON values
     */
    record Kind(int images, boolean extraData, boolean compressed, boolean partial) {
        /** Null for an event that holds no rows. */
        static @Nullable Kind of(int type) {
            return switch (type) {
                case 23, 25 -> new Kind(1, false, false, false);
                case 24 -> new Kind(2, false, false, false);
                case 30, 32 -> new Kind(1, true, false, false);
                case 31 -> new Kind(2, true, false, false);
                case 39 -> new Kind(2, true, false, true);
                case 166, 168 -> new Kind(1, false, true, false);
                case 167 -> new Kind(2, false, true, false);
                case 169, 171 -> new Kind(1, true, true, false);
                case 170 -> new Kind(2, true, true, false);
                default -> null;
            };
        }
    }

    private record Projection(int watch, boolean anyChange, int[] ordinals, int[] compared) {}

    /** @param bounds by ordinal, where a value starts and ends in the event; both 0 for NULL */
    private record Image(Row row, BitSet given, int[] bounds) {}

    /** @param wanted by ordinal; null where no watch has the column */
    private record Layout(
            WatchedTables.Name table,
            Cell[] cells,
            @Nullable ColumnSchema[] wanted,
            List<Projection> projections) {}

    /** @param layout null for a table that is not watched */
    private record Mapping(ByteBuffer event, @Nullable Layout layout) {}

    private final WatchedTables tables;
    private final Map<Long, Mapping> mappings = new HashMap<>();

    RowEvents(WatchedTables tables) {
        this.tables = tables;
    }

    /** Every transaction maps its tables anew, so between two of them all may be forgotten. */
    void betweenTransactions() {
        if (mappings.size() > REMEMBERED_MAPS) {
            mappings.clear();
        }
    }

    void map(ByteBuffer event) {
        long id = Event.littleEndian(event, TABLE_ID);
        Event.skip(event, FLAGS);
        Mapping known = mappings.get(id);
        if (known == null || !known.event().equals(event)) {
            mappings.put(id, new Mapping(event.slice(), layout(event)));
        }
    }

    private @Nullable Layout layout(ByteBuffer event) {
        WatchedTables.Name table = tables.name(name(event), name(event));
        if (!tables.includes(table)) {
            return null;
        }
        byte[] types = Event.bytes(event, (int) Event.packed(event));
        Event.packed(event);
        Cell[] cells = new Cell[types.length];
        for (int ordinal = 0; ordinal < cells.length; ordinal++) {
            cells[ordinal] = Cell.of(types[ordinal] & 0xFF, event);
        }
        @Nullable ColumnSchema[] wanted = new ColumnSchema[cells.length];
        List<Projection> projections = new ArrayList<>();
        for (int index : tables.watchers(table)) {
            Watch watch = tables.watch(index);
            List<ColumnSchema> columns = watch.source().schema().columns();
            // There may be more: the hidden columns of indexes on expressions and hashes come last.
            if (cells.length < columns.size()) {
                throw new UnreadableChangeException("rows of " + table + " were logged under another definition");
            }
            int[] ordinals = watch.columns().list().stream()
                    .mapToInt(column -> columns.indexOf(column.schema()))
                    .toArray();
            Arrays.stream(ordinals).forEach(ordinal -> wanted[ordinal] = columns.get(ordinal));
            projections.add(new Projection(
                    index,
                    watch.anyChange(),
                    ordinals,
                    watch.compared().stream()
                            .mapToInt(name ->
                                    columns.indexOf(watch.source().schema().column(name)))
                            .toArray()));
        }
        return new Layout(table, cells, wanted, projections);
    }

    private static String name(ByteBuffer in) {
        String name = new String(Event.bytes(in, in.get() & 0xFF), StandardCharsets.UTF_8);
        in.get();
        return name;
    }

    /** Gives the number of watched rows that the event changes. */
    int read(Kind kind, ByteBuffer event, Sink sink) throws InterruptedException {
        Mapping mapping = mappings.get(Event.littleEndian(event, TABLE_ID));
        Layout layout = mapping == null ? null : mapping.layout();
        if (layout == null) {
            return 0;
        }
        Event.skip(event, FLAGS);
        if (kind.extraData()) {
            Event.skip(event, Event.littleEndian(event, 2) - 2);
        }
        int width = (int) Event.packed(event);
        BitSet first = given(event, width, layout);
        BitSet second = kind.images() == 2 ? given(event, width, layout) : null;
        ByteBuffer rows = kind.compressed() ? Event.inflate(event) : event;
        int count = 0;
        for (; rows.hasRemaining(); count++) {
            Image before = image(rows, first, layout);
            if (kind.partial() && (Event.packed(rows) & 1) != 0) {
                Event.skip(rows, bitmapBytes((int)
                        Arrays.stream(layout.cells()).filter(Cell::isJson).count()));
            }
            Image after = second == null ? null : image(rows, second, layout);
            for (Projection projection : layout.projections()) {
                Row one = before.row().project(projection.ordinals());
                Row other = after == null ? null : after.row().project(projection.ordinals());
                if (projection.anyChange()
                        || after == null
                        || !one.equals(other)
                        || differ(rows, before, after, projection.compared())) {
                    sink.changed(projection.watch(), one);
                }
                if (other != null && !other.equals(one)) {
                    sink.changed(projection.watch(), other);
                }
            }
        }
        return count;
    }

    /** Under NOBLOB, a large value is logged only after a change to it. */
    private static boolean differ(ByteBuffer rows, Image before, Image after, int[] ordinals) {
        for (int ordinal : ordinals) {
            if (after.given().get(ordinal)
                    && !(before.given().get(ordinal)
                            && bytes(rows, before, ordinal).equals(bytes(rows, after, ordinal)))) {
                return true;
            }
        }
        return false;
    }

    private static ByteBuffer bytes(ByteBuffer rows, Image image, int ordinal) {
        int start = image.bounds()[2 * ordinal];
        return rows.slice(start, image.bounds()[2 * ordinal + 1] - start);
    }

    private static BitSet given(ByteBuffer in, int width, Layout layout) {
        BitSet given = BitSet.valueOf(Event.bytes(in, bitmapBytes(width))).get(0, width);
        for (int ordinal = 0; ordinal < layout.wanted().length; ordinal++) {
            ColumnSchema column = layout.wanted()[ordinal];
            if (column != null && !given.get(ordinal)) {
                throw new UnreadableChangeException("a change to " + layout.table() + " was logged without column '"
                        + column.name() + "'; every session must have binlog_row_image FULL or NOBLOB");
            }
        }
        return given;
    }

    private static int bitmapBytes(int bits) {
        return (bits + Byte.SIZE - 1) / Byte.SIZE;
    }

    private static Image image(ByteBuffer in, BitSet given, Layout layout) {
        int nulls = in.position();
        Event.skip(in, bitmapBytes(given.cardinality()));
        byte[] @Nullable [] values = new byte[layout.cells().length][];
        int[] bounds = new int[2 * values.length];
        int nth = 0;
        for (int ordinal = given.nextSetBit(0); ordinal >= 0; ordinal = given.nextSetBit(ordinal + 1), nth++) {
            if ((in.get(nulls + nth / Byte.SIZE) >> (nth % Byte.SIZE) & 1) != 0) {
                continue;
            }
            ColumnSchema column = layout.wanted()[ordinal];
            bounds[2 * ordinal] = in.position();
            if (column == null) {
                layout.cells()[ordinal].skip(in);
            } else {
                values[ordinal] = layout.cells()[ordinal].read(in, column);
            }
            bounds[2 * ordinal + 1] = in.position();
        }
        return new Image(new Row(values), given, bounds);
    }
}
