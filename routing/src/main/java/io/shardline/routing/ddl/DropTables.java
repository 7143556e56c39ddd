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
        List<ShardStatement> entryTables = new ArrayList<>();
        do {
            TableName name = cursor.tableName();
            database = change.databaseOfTable(name);
            List<PhysicalTable> abandoned = database.abandoned().get(name.name());
            if (abandoned != null) {
                abandoned.forEach(part -> entryTables.add(drop(List.of(part), true, change)));
                continue;
            }
            LogicalTable table = database.isReserved(name.name()) ? null : database.tableToDrop(name.name());
            if (!ifExists && (table == null || (table.schema() == null && table.problem() == null))) {
                throw ErrorCode.UNKNOWN_TABLE.exception(database.name() + "." + name.name());
            }
            if (table != null) {
                if (!change.session().restoresDump()) {
                    change.dependants(table).requireNone();
                }
                names.add(table.name());
                table.indexes().stream()
                        .flatMap(index -> index.physicalTables().stream())
                        .forEach(entries -> entryTables.add(drop(List.of(entries), true, change)));
                for (PhysicalTable physical : table.definedTables()) {
                    byShard.computeIfAbsent(physical.shard(), shard -> new ArrayList<>())
                            .add(physical);
                }
            }
        } while (cursor.accept(","));
        cursor.acceptAny("RESTRICT", "CASCADE");
        cursor.expectEnd();

        List<ShardStatement> statements = new ArrayList<>();
        byShard.values().forEach(tables -> statements.add(drop(tables, ifExists, change)));
        statements.addAll(entryTables);
        return new Route.Ddl(database.name(), names, statements);
    }

    private static ShardStatement drop(List<PhysicalTable> tables, boolean ifExists, Change change) {
        Splice sql = change.newText();
        String before = ifExists ? "DROP TABLE IF EXISTS" : "DROP TABLE";
        for (PhysicalTable table : tables) {
            sql.text(before).table(table);
            before = ",";
        }
        return new ShardStatement(tables.get(0).shard(), sql.toBytes(), tables, ShardStatement.NO_KEY, true);
    }
}
