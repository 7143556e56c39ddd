package io.shardline.routing.ddl;

import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.List;

/**
 * TRUNCATE, of a table and its global indexes. Truncating an entry table could leave rows without entries, if a shard
 * failed or an insert came between. So once the rows are gone, one transaction deletes the entries and any new rows.
 */
final class Truncate {
    private Truncate() {}

    static Route route(LogicalTable table, Change change) {
        Route.Ddl rows = change.everywhere(table);
        if (table.completeIndexes().isEmpty()) {
            return rows;
        }
        List<ShardStatement> sweep = new ArrayList<>();
        for (GlobalIndex index : table.completeIndexes()) {
            for (PhysicalTable entries : index.physicalTables()) {
                sweep.add(deleteAll(entries, index.columns().get(0), change));
            }
        }
        String anyColumn = table.completeIndexes().get(0).columns().get(0);
        table.physicalTables().forEach(physical -> sweep.add(deleteAll(physical, anyColumn, change)));
        return new Route.Ddl(rows.database(), rows.tables(), rows.statements(), false, sweep);
    }

    /** The condition and the limit are for sql_safe_updates. */
    private static ShardStatement deleteAll(PhysicalTable table, String column, Change change) {
        byte[] sql = change.newText()
                .text("DELETE FROM")
                .table(table)
                .text(" WHERE LENGTH(")
                .name(column)
                .text(") <=> LENGTH(")
                .name(column)
                .text(") LIMIT " + Long.MAX_VALUE)
                .toBytes();
        return new ShardStatement(table.shard(), sql, List.of(table), ShardStatement.NO_KEY, false);
    }
}
