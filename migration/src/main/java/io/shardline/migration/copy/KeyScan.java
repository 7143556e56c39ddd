package io.shardline.migration.copy;

import com.google.common.collect.Iterables;
import io.shardline.migration.table.Columns;
import io.shardline.migration.table.Dataset;
import io.shardline.migration.table.KeyRange;
import io.shardline.migration.table.Part;
import io.shardline.migration.table.Row;
import io.shardline.migration.table.RowReader;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands out the rows of one part in chunks, in the order of their key, up to the last row that it had at first. */
final class KeyScan implements Scan {
    private final Part part;
    private final Columns key;
    private final int[] keyIndexes;
    private final RowReader rows;
    private final RowReader keys;
    private volatile @Nullable Row passed;
    private volatile boolean ended;
    private @Nullable Row last;

    /** @param wanted the first columns of the rows that it gives */
    KeyScan(ServerPools servers, Dataset dataset, Part part, TableSchema schema, Columns wanted) {
        this.part = part;
        this.key = Columns.of(schema, dataset.requireKey().names());
        Columns columns = Columns.of(
                schema,
                Stream.concat(wanted.names().stream(), key.names().stream()).toList());
        this.keyIndexes = columns.indexesOf(key.names());
        this.rows = new RowReader(servers, dataset, columns);
        this.keys = new RowReader(servers, dataset, key);
    }

    @Override
    public Part part() {
        return part;
    }

    @Override
    public boolean hasEnded() {
        return ended;
    }

    @Override
    public @Nullable Row passed() {
        return passed;
    }

    @Override
    public void resumeAfter(Optional<Row> earlier) {
        passed = earlier.orElse(null);
        ended = earlier.isEmpty();
    }

    /** Rows that are added beyond the last reach the target through the stream, so a slow copy still ends. */
    @Override
    public synchronized List<Row> next(int limit) throws SQLException {
        if (last == null && !ended) {
            String descending =
                    key.list().stream().map(column -> column.sql() + " DESC").collect(Collectors.joining(","));
            last = Iterables.getFirst(
                    keys.read(part, "ORDER BY " + descending + " LIMIT 1").rows(), null);
            ended = last == null;
        }
        if (ended) {
            return List.of();
        }
        int asked = Math.min(limit, rows.fitting());
        RowReader.Batch batch = rows.read(
                part,
                "WHERE " + new KeyRange(passed, last).condition(key) + " ORDER BY " + key.sql() + " LIMIT " + asked);
        if (!batch.rows().isEmpty()) {
            passed = batch.rows().get(batch.rows().size() - 1).project(keyIndexes);
        }
        ended = batch.complete() && batch.rows().size() < asked;
        return batch.rows();
    }
}
