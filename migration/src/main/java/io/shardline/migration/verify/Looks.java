package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.shardline.migration.table.Part;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads given rows as they are now, with a fingerprint of each column, or <i>cell</i>. */
final class Looks {
    /** As a double this is a NaN, which no column holds. */
    private static final long NULL = 0x7ff8_1234_5678_9abcL;

    /**
     * All rows of one side that have one key. Digests and cells are their sums.
     *
     * @param cells the number of rows, and then one for each column; in a table without a key, only that number
     */
    record Seen(long digest, long[] cells, List<Part> parts) {
        /** Equal rows of a table without a key. */
        static Seen copies(long rows) {
            return new Seen(rows, new long[] {rows}, List.of());
        }

        long copies() {
            return cells[0];
        }

        private Seen plus(Seen other) {
            long[] sums = IntStream.range(0, cells.length)
                    .mapToLong(at -> cells[at] + other.cells[at])
                    .toArray();
            return new Seen(
                    digest + other.digest,
                    sums,
                    Stream.concat(parts.stream(), other.parts.stream())
                            .distinct()
                            .toList());
        }
    }

    private final Reads reads;
    private final Pairing pairing;
    private final Options options;
    private final List<ColumnPair> columns;
    private final boolean[] floats;
    private final boolean[] parsed;
    private final Seen absent;

    Looks(Reads reads, Pairing pairing, Options options) {
        this.reads = reads;
        this.pairing = pairing;
        this.options = options;
        this.columns = pairing.key().isEmpty() ? List.of() : pairing.columns();
        this.floats = new boolean[cells()];
        this.parsed = new boolean[cells()];
        for (int cell = 1; cell < cells(); cell++) {
            floats[cell] = columns.get(cell - 1).family() == Family.FLOAT;
            parsed[cell] = columns.get(cell - 1).isJsonOfTwoSpellings();
        }
        this.absent = new Seen(0, new long[cells()], List.of());
    }

    int cells() {
        return 1 + columns.size();
    }

    /** In the order of the keys. */
    List<Seen> at(Side side, List<RowKey> keys) throws SQLException, InterruptedException {
        List<Seen> all = new ArrayList<>();
        for (List<RowKey> some : Lists.partition(keys, pairing.batch())) {
            Map<RowKey, Seen> found = Reads.retrying(() -> read(side, some));
            some.forEach(key -> all.add(found.getOrDefault(key, absent)));
        }
        return all;
    }

    private Map<RowKey, Seen> read(Side side, List<RowKey> keys) throws SQLException, InterruptedException {
        StringBuilder select =
                new StringBuilder(pairing.keyList(side) + ", " + pairing.content(side, options.algorithm()));
        columns.forEach(column ->
                select.append(", ").append(column.isJsonOfTwoSpellings() ? column.readable(side) : column.bytes(side)));
        String where = "WHERE " + pairing.among(side, keys);
        Map<RowKey, Seen> found = new ConcurrentHashMap<>();
        Parallel.each(
                pairing.parts(side),
                reads.width(),
                part -> reads.each(
                        part,
                        select.toString(),
                        where,
                        row -> found.merge(pairing.readKey(row, 0), seen(row, part), Seen::plus)));
        return found;
    }

    private Seen seen(ResultSet row, Part part) throws SQLException {
        int digest = pairing.keyWidth() + 1;
        long[] cells = new long[cells()];
        cells[0] = 1;
        for (int cell = 1; cell < cells.length; cell++) {
            byte[] value = columns.get(cell - 1).read(row, digest + cell);
            if (value == null) {
                cells[cell] = NULL;
            } else if (floats[cell]) {
                cells[cell] = Double.doubleToLongBits(Double.parseDouble(new String(value, ISO_8859_1)));
            } else {
                cells[cell] = Hashing.farmHashFingerprint64()
                        .hashBytes(parsed[cell] ? Json.canonical(value) : value)
                        .asLong();
            }
        }
        return new Seen(Checksums.digest(row, digest), cells, List.of(part));
    }

    boolean agree(int cell, Seen source, Seen target) {
        long left = source.cells()[cell];
        long right = target.cells()[cell];
        return source.copies() == target.copies()
                && (left == right
                        || (floats[cell]
                                && source.copies() == 1
                                && Floats.close(
                                        Double.longBitsToDouble(left),
                                        Double.longBitsToDouble(right),
                                        options.tolerance().orElse(0))));
    }

    boolean agree(Seen source, Seen target) {
        return IntStream.range(0, cells()).allMatch(cell -> agree(cell, source, target));
    }

    List<ColumnPair> differing(Seen source, Seen target) {
        return IntStream.range(1, cells())
                .filter(cell -> !agree(cell, source, target))
                .mapToObj(cell -> columns.get(cell - 1))
                .toList();
    }
}
