package io.shardline.routing.insert;

import io.shardline.routing.index.Entries;
import io.shardline.routing.index.RowImage;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The index entries of the rows that a statement gives. They get the same literals, so they store the same values. */
final class IndexedRows {
    private final Target target;
    private final Dialect dialect;
    private final List<RowImage> images = new ArrayList<>();

    IndexedRows(Target target, Rows rows, Dialect dialect) {
        this.target = target;
        this.dialect = dialect;
        Map<String, Rows.Values> columns = new HashMap<>();
        Function<String, Rows.Values> find = rows::stored;
        for (int row = 0; row < rows.count(); row++) {
            int at = row;
            images.add(name ->
                    Objects.requireNonNull(columns.computeIfAbsent(name, find).of(at), name));
        }
    }

    List<RowImage> images() {
        return images;
    }

    Entries entries(GlobalIndex index) {
        return new Entries(index, images, dialect);
    }

    /** Adds the entries of every row. */
    List<ShardStatement> inserts() {
        List<ShardStatement> statements = new ArrayList<>();
        for (GlobalIndex index : target.table().completeIndexes()) {
            statements.addAll(entries(index).insert());
        }
        return statements;
    }

    /** Whether the first row has entries on another server than this one, and all of those are placed by a column. */
    boolean leavesOnlyBy(String column, String server) {
        boolean leaves = false;
        RowImage row = images.get(0);
        for (GlobalIndex index : target.table().completeIndexes()) {
            if (!Entries.hasNull(row, index.columns())) {
                int table = index.placement().tableOf(row.keys(index.placement(), dialect));
                if (!index.physicalTables().get(table).shard().server().equals(server)) {
                    if (!index.columns().contains(column)) {
                        return false;
                    }
                    leaves = true;
                }
            }
        }
        return leaves;
    }
}
