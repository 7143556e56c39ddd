package io.shardline.routing.ddl;

import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.List;

/**
 * TRUNCATE, of a table and its global indexes. They are emptied one by one, so a concurrent insert can lose its row
 * and keep its entry, or the reverse. A transaction then deletes whatever is left of both.
 */
final class Truncate {
    private Truncate() {}

    static Route route(LogicalTable table, Change change) {
        Route.Ddl rows = change.everywhere(table);
        if (table.completeIndexes().isEmpty()) {
            return rows;
        }
        List<ShardStatement> statements = new ArrayList<>(rows.statements());
        List<ShardStatement> sweep = new ArrayList<>();
        for (GlobalIndex index : table.completeIndexes()) {
            for (PhysicalTable entries : index.physicalTables()) {
                statements.add(statement(
                        entries,
                        change.newText().text("TRUNCATE").table(entries).toBytes()));
                sweep.add(deleteAll(entries, index.columns().get(0), change));
            }
        }
        String anyColumn = table.completeIndexes().get(0).columns().get(0);
        table.physicalTables().forEach(physical -> sweep.add(deleteAll(physical, anyColumn, change)));
        return new Route.Ddl(rows.database(), rows.tables(), statements, false, sweep);
    }

    /** The condition and the limit are for sql_safe_updates. */
    private static ShardStatement deleteAll(PhysicalTable table, String column, Change change) {
        return statement(
                table,
                change.newText()
                        .text("DELETE FROM")
                        .table(table)
                        .text(" WHERE LENGTH(")
                        .name(column)
                        .text(") <=> LENGTH(")
                        .name(column)
                        .text(") LIMIT " + Long.MAX_VALUE)
                        .toBytes());
    }

    private static ShardStatement statement(PhysicalTable table, byte[] sql) {
        return new ShardStatement(table.shard(), sql, List.of(table), ShardStatement.NO_KEY, false);
    }
}
