package io.shardline.migration.verify;

import com.google.common.collect.Sets;
import io.shardline.migration.verify.Slices.Piece;
import io.shardline.migration.verify.Slices.Slice;
import io.shardline.migration.verify.report.Outcome.Counts;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/**
 * One pass over some slices, which narrows differences down to rows. The servers sum the digests of a slice. If the sums
 * differ they sum it again in buckets, by the hash of the key, and then list the rows of the buckets that differ. That is
 * a bisection which takes all its levels at once, so a row is read at most three times.
 */
final class Checksums implements AutoCloseable {
    private static final int ROWS_LISTED_AT_ONCE = 2000;
    private static final int ROWS_PER_BUCKET = 64;
    private static final int MOST_BUCKETS = 8192;

    /** Each row adds 1 to the count and its digest to the sum, which wraps around. */
    record Sum(long rows, long digests) {
        static final Sum EMPTY = new Sum(0, 0);

        Sum plus(Sum other) {
            return new Sum(rows + other.rows, digests + other.digests);
        }
    }

    private record Sums(Map<Integer, Sum> source, Map<Integer, Sum> target) {
        List<Integer> differing() {
            return Sets.union(source.keySet(), target.keySet()).stream()
                    .filter(bucket -> !of(Side.SOURCE, bucket).equals(of(Side.TARGET, bucket)))
                    .toList();
        }

        Sum of(Side side, int bucket) {
            return side.of(source, target).getOrDefault(bucket, Sum.EMPTY);
        }
    }

    private final Reads reads;
    private final Pairing pairing;
    private final Algorithm algorithm;
    private final Spool<Suspect> suspects = Suspect.spool();
    private final Queue<Slice> differing = new ConcurrentLinkedQueue<>();
    private final LongAdder sourceRows = new LongAdder();
    private final LongAdder targetRows = new LongAdder();

    Checksums(Reads reads, Pairing pairing, Algorithm algorithm) {
        this.reads = reads;
        this.pairing = pairing;
        this.algorithm = algorithm;
    }

    void scan(Parallel.Items<Slice> slices) throws SQLException, InterruptedException {
        Parallel.drain(slices, Math.max(2, reads.width() / 2), this::compare);
    }

    Counts rows() {
        return new Counts(sourceRows.sum(), targetRows.sum());
    }

    /** The rows that differed when they were read, in the order of their keys. */
    Spool.Cursor<Suspect> suspects() {
        return suspects.sorted();
    }

    /** A new pass over the slices in which they lie. */
    Checksums again() throws SQLException, InterruptedException {
        Checksums next = new Checksums(reads, pairing, algorithm);
        try {
            next.scan(new ArrayDeque<>(differing)::poll);
            return next;
        } catch (SQLException | InterruptedException | RuntimeException e) {
            next.close();
            throw e;
        }
    }

    /** The sum of these pieces of the source. */
    Sum sum(List<Piece> pieces) throws SQLException, InterruptedException {
        return sums(new Slice(pieces), 1).of(Side.SOURCE, 0);
    }

    private void compare(Slice slice) throws SQLException, InterruptedException {
        Sums whole = sums(slice, 1);
        long source = whole.of(Side.SOURCE, 0).rows();
        long target = whole.of(Side.TARGET, 0).rows();
        reads.scanned().add(source);
        sourceRows.add(source);
        targetRows.add(target);
        if (whole.differing().isEmpty()) {
            return;
        }
        differing.add(slice);
        long rows = Math.max(source, target);
        int buckets = (int) Math.min(MOST_BUCKETS, rows / ROWS_PER_BUCKET) | 1;
        if (rows <= ROWS_LISTED_AT_ONCE || Math.abs(source - target) > rows / 2) {
            list(slice, side -> "");
            return;
        }
        List<Integer> wrong = sums(slice, buckets).differing();
        if (!wrong.isEmpty()) {
            list(slice, side -> " AND " + bucket(side, buckets) + " IN (" + Pairing.list(wrong, String::valueOf) + ")");
        }
    }

    private String bucket(Side side, int buckets) {
        return pairing.keyHash(side) + " % " + buckets;
    }

    private Sums sums(Slice slice, int buckets) throws SQLException, InterruptedException {
        Sums sums = new Sums(new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
        Parallel.each(slice.pieces(), reads.width(), piece -> {
            String select = "COUNT(*), SUM(" + pairing.digest(piece.side(), algorithm) + ")";
            reads.list(
                            piece.part(),
                            buckets == 1 ? select : select + ", " + bucket(piece.side(), buckets),
                            "WHERE " + piece.condition() + (buckets == 1 ? "" : " GROUP BY 3"),
                            row -> Map.entry(buckets == 1 ? 0 : row.getInt(3), new Sum(row.getLong(1), digest(row, 2))))
                    .forEach(sum -> piece.side()
                            .of(sums.source(), sums.target())
                            .merge(sum.getKey(), sum.getValue(), Sum::plus));
        });
        return sums;
    }

    /** The low 64 bits of a digest, or of a sum of them. */
    static long digest(ResultSet row, int column) throws SQLException {
        BigDecimal digest = row.getBigDecimal(column);
        return digest == null ? 0 : digest.longValue();
    }

    private void list(Slice slice, Function<Side, String> narrowing) throws SQLException, InterruptedException {
        Reads.retrying(() -> {
            try (Spool<Suspect> listed = Suspect.spool()) {
                Parallel.each(
                        slice.pieces(), reads.width(), piece -> list(piece, narrowing.apply(piece.side()), listed));
                keepUnmatched(listed.sorted());
                return slice;
            }
        });
    }

    private void list(Piece piece, String narrowing, Spool<Suspect> listed) throws SQLException, InterruptedException {
        Side side = piece.side();
        int width = pairing.keyWidth();
        reads.each(
                piece.part(),
                pairing.keyList(side) + ", " + pairing.content(side, algorithm),
                "WHERE " + piece.condition() + narrowing,
                row -> {
                    long digest = digest(row, width + 1);
                    listed.add(new Suspect(pairing.readKey(row, 0), side.of(digest, 0L), side.of(0L, digest)));
                });
    }

    private void keepUnmatched(Spool.Cursor<Suspect> rows) {
        while (rows.hasNext()) {
            RowKey key = rows.peek().key();
            long source = 0;
            long target = 0;
            int count = 0;
            for (; rows.hasNext() && rows.peek().key().equals(key); count++) {
                source += rows.peek().source();
                target += rows.next().target();
            }
            // A lone row's digest can be 0.
            if (source != target || count % 2 == 1) {
                suspects.add(new Suspect(key, source, target));
            }
        }
    }

    @Override
    public void close() {
        suspects.close();
    }
}
