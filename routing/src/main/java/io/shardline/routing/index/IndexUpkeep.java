package io.shardline.routing.index;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Keeps a table's global indexes in step with its rows. */
public final class IndexUpkeep {
    private IndexUpkeep() {}

    /**
     * The statements that turn the entries of some rows into those of others. They must run in their order, in the
     * transaction that changed the rows.
     *
     * @param before as {@link IndexedColumns#read} gave them
     */
    public static List<ShardStatement> changes(
            LogicalTable table,
            Collection<? extends RowImage> before,
            Collection<? extends RowImage> after,
            Dialect dialect) {
        List<ShardStatement> statements = new ArrayList<>();
        for (GlobalIndex index : table.completeIndexes()) {
            Entries held = new Entries(index, before, dialect);
            Entries wanted = new Entries(index, after, dialect);
            statements.addAll(held.without(wanted).delete());
            statements.addAll(wanted.without(held).insert());
        }
        return statements;
    }
}
