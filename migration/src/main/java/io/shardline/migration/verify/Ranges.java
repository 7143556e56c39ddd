package io.shardline.migration.verify;

import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.KeyRange;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Cuts all possible keys into ranges, none with many rows in any part. Only the servers compare keys. */
final class Ranges implements Parallel.Items<KeyRange> {
    private static final int ROWS_OF_ONE_PART = 250_000;

    private final Reads reads;
    private final Columns key;
    private final List<Part> parts;
    private final int rowsPerPart;
    private @Nullable Row reached;
    private boolean ended;

    Ranges(Reads reads, Columns key, List<Part> parts, int rowsPerPart) {
        this.reads = reads;
        this.key = key;
        this.parts = new ArrayList<>(parts);
        this.rowsPerPart = rowsPerPart;
    }

    /** Conditions that together select each row of a part once, by whatever key it has. */
    static List<String> covering(Reads reads, Dataset dataset, Part part) throws SQLException, InterruptedException {
        Optional<Columns> key = dataset.key();
        if (key.isEmpty()) {
            return List.of("TRUE");
        }
        List<String> conditions = new ArrayList<>();
        Ranges ranges = new Ranges(reads, key.get(), List.of(part), ROWS_OF_ONE_PART);
        for (KeyRange range = ranges.next(); range != null; range = ranges.next()) {
            conditions.add(range.condition(key.get()));
        }
        return conditions;
    }

    @Override
    public @Nullable KeyRange next() throws SQLException, InterruptedException {
        if (ended) {
            return null;
        }
        KeyRange range = new KeyRange(reached, null);
        int densest = 0;
        for (int at = 0; at < parts.size(); at++) {
            List<Row> bound = reads.list(
                    parts.get(at),
                    key.selectList(),
                    "WHERE " + range.condition(key) + " ORDER BY " + key.sql() + " LIMIT 1 OFFSET " + (rowsPerPart - 1),
                    key::read);
            if (!bound.isEmpty()) {
                range = new KeyRange(reached, bound.get(0));
                densest = at;
            }
        }
        // Asked first, it keeps the others from reading far ahead.
        Collections.swap(parts, 0, densest);
        reached = range.through();
        ended = reached == null;
        return range;
    }
}
