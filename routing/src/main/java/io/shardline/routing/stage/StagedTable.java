package io.shardline.routing.stage;

import com.google.common.collect.Iterables;
import io.shardline.routing.plan.StoredRows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathered rows as a table, which keeps them in the order given.
 *
 * @param columns the first values of each row; further ones are ignored. With none, only the number of rows counts.
 * @param indexes the columns by which rows will be looked up
 * @param uniqueKeys only those that the server must know of, as MySQL's ONLY_FULL_GROUP_BY does
 * @param parts the rows, from any number of queries
 */
public record StagedTable(
        List<StagedColumn> columns, List<List<String>> indexes, List<List<String>> uniqueKeys, List<StoredRows> parts) {

    public long count() {
        return parts.stream().mapToLong(StoredRows::count).sum();
    }

    public long bytes() {
        return parts.stream().mapToLong(StoredRows::bytes).sum();
    }

    StagedTable withoutIndexes() {
        return new StagedTable(columns, List.of(), uniqueKeys, parts);
    }

    Iterable<List<byte @Nullable []>> rows() {
        return Iterables.concat(parts);
    }
}
