package io.shardline.migration.verify;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.KeyRange;
import io.shardline.migration.table.Part;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a comparison into slices, each of which holds the same keys on both sides. Where the two sort their keys alike, a
 * slice is a range. Otherwise there is only one, which each side reads in ranges of its own.
 */
final class Slices implements Parallel.Items<Slices.Slice> {
    private static final int ROWS = 50_000;
    private static final int FEWEST_ROWS_PER_PART = 5_000;
    private static final int SAMPLE_STEPS = 1_000_003;

    /** What one statement reads. */
    record Piece(Side side, Part part, String condition) {}

    record Slice(List<Piece> pieces) {}

    private final Reads reads;
    private final Pairing pairing;
    private final double sample;
    private final int sampleStart = ThreadLocalRandom.current().nextInt(SAMPLE_STEPS);
    private final Columns key;
    private final Ranges ranges;
    private boolean ended;

    /** @param guide the side whose rows decide where ranges end */
    Slices(Reads reads, Pairing pairing, Side guide, double sample) {
        this.reads = reads;
        this.pairing = pairing;
        this.sample = sample;
        this.key = pairing.exact(guide, pairing.orderedKey());
        List<Part> parts = pairing.parts(guide);
        this.ranges = new Ranges(reads, key, parts, Math.max(FEWEST_ROWS_PER_PART, ROWS / parts.size()));
    }

    @Override
    public @Nullable Slice next() throws SQLException, InterruptedException {
        if (key.list().isEmpty()) {
            Slice whole = ended ? null : whole();
            ended = true;
            return whole;
        }
        KeyRange range = ranges.next();
        if (range == null) {
            return null;
        }
        List<Piece> pieces = new ArrayList<>();
        for (Side side : Side.values()) {
            pairing.parts(side).forEach(part -> pieces.add(piece(side, part, range.condition(key))));
        }
        return new Slice(pieces);
    }

    private Slice whole() throws SQLException, InterruptedException {
        List<Piece> pieces = new ArrayList<>();
        for (Side side : Side.values()) {
            for (Part part : pairing.parts(side)) {
                Ranges.covering(reads, pairing.on(side), part).forEach(range -> pieces.add(piece(side, part, range)));
            }
        }
        return new Slice(pieces);
    }

    private Piece piece(Side side, Part part, String range) {
        String sampled = sample >= 1
                ? ""
                : " AND (" + pairing.keyHash(side) + " + " + sampleStart + ") % " + SAMPLE_STEPS + " < "
                        + (int) Math.ceil(sample * SAMPLE_STEPS);
        return new Piece(side, part, range + " AND " + pairing.scope() + sampled);
    }
}
