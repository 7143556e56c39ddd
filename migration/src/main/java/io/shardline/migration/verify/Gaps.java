package io.shardline.migration.verify;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.KeyRange;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.verify.report.Words;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells whether a missing row is one of a run, as a lost chunk of a copy leaves. */
final class Gaps {
    static final int SHORTEST_RUN = 3;

    private final Reads reads;
    private final Pairing pairing;
    private final Columns key;
    private final Map<KeyRange, Long> lengths = new HashMap<>();

    Gaps(Reads reads, Pairing pairing) {
        this.reads = reads;
        this.pairing = pairing;
        this.key = pairing.exact(Side.SOURCE, pairing.orderedKey());
    }

    /** Describes the run, if there is one. */
    @Nullable
    String around(RowKey missing) throws SQLException, InterruptedException {
        if (key.list().size() != pairing.keyWidth()) {
            return null;
        }
        Row row = null;
        for (Part part : pairing.parts(Side.SOURCE)) {
            row = first(part, pairing.among(Side.SOURCE, List.of(missing)), "", row);
        }
        if (row == null) {
            return null;
        }
        Row before = null;
        Row after = null;
        for (Part part : pairing.parts(Side.TARGET)) {
            before = first(part, new KeyRange(before, row).condition(key), " DESC", before);
            after = first(part, new KeyRange(row, after).condition(key), "", after);
        }
        long length = length(new KeyRange(before, after));
        return length < SHORTEST_RUN
                ? null
                : "missing range (" + Words.count(length, "row")
                        + (before == null ? "" : " after " + key.show(before))
                        + (after == null ? "" : " before " + key.show(after)) + ")";
    }

    private @Nullable Row first(Part part, String condition, String direction, @Nullable Row otherwise)
            throws SQLException, InterruptedException {
        String order = Pairing.list(key.list(), column -> column.sql() + direction);
        List<Row> rows =
                reads.list(part, key.selectList(), "WHERE " + condition + " ORDER BY " + order + " LIMIT 1", key::read);
        return rows.isEmpty() ? otherwise : rows.get(0);
    }

    private long length(KeyRange gap) throws SQLException, InterruptedException {
        Long length = lengths.get(gap);
        if (length == null) {
            Row end = gap.through();
            length = reads.count(
                    pairing.parts(Side.SOURCE),
                    gap.condition(key) + " AND " + pairing.scope()
                            + (end == null ? "" : " AND NOT " + key.matching(List.of(end))));
            lengths.put(gap, length);
        }
        return length;
    }
}
