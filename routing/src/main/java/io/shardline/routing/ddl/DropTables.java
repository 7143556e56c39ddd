package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** DROP TABLE, as one statement for each shard, so that tables which refer to each other go together. */
final class DropTables {
    private DropTables() {}

    static Route route(Cursor cursor, Change change) {
        boolean ifExists = cursor.accept("IF", "EXISTS");
        LogicalDatabase database;
        List<String> names = new ArrayList<>();
        Map<Shard, List<PhysicalTable>> byShard = new LinkedHashMap<>();
        do {
            TableName name = cursor.tableName();
            database = change.databaseOf(name);
            LogicalTable table = database.isReserved(name.name()) ? null : database.tableToDrop(name.name());
            if (!ifExists && (table == null || (table.schema() == null && table.problem() == null))) {
                throw ErrorCode.UNKNOWN_TABLE.exception(database.name() + "." + name.name());
            }
            if (table != null) {
                names.add(table.name());
                for (PhysicalTable physical : table.physicalTables()) {
                    byShard.computeIfAbsent(physical.shard(), shard -> new ArrayList<>())
                            .add(physical);
                }
            }
        } while (cursor.accept(","));
        cursor.acceptAny("RESTRICT", "CASCADE");
        cursor.expectEnd();

        List<ShardStatement> statements = new ArrayList<>();
        byShard.forEach((shard, tables) -> {
            Splice sql = change.newText();
            String before = ifExists ? "DROP TABLE IF EXISTS" : "DROP TABLE";
            for (PhysicalTable table : tables) {
                sql.text(before).table(table);
                before = ",";
            }
            statements.add(new ShardStatement(shard, sql.toBytes(), tables, ShardStatement.NO_KEY, true));
        });
        return new Route.Ddl(database.name(), names, statements);
    }
}
