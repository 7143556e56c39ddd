package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Topology;

/** MariaDB's sequences, which are unsharded tables. Taking a value counts as calling a stored function. */
public final class Sequences {
    private Sequences() {}

    /** CREATE, ALTER or DROP; the cursor is after SEQUENCE. */
    static Route change(Cursor cursor, Change change) {
        cursor.accept("IF", "NOT", "EXISTS");
        cursor.accept("IF", "EXISTS");
        LogicalTable table;
        do {
            table = change.created(cursor.tableName());
            if (!table.isUnsharded()) {
                throw ErrorCode.UNSAFE_DDL.exception(table.name(), "the rules make it a sharded or broadcast table");
            }
        } while (cursor.accept(","));
        TableOptions.check(cursor, table);
        return change.everywhere(table);
    }

    public static PhysicalTable existing(TableName name, PlanContext context, Topology topology) {
        LogicalTable table = Names.existing(topology, context, name.database(), name.name());
        if (!table.isUnsharded()) {
            throw ErrorCode.WRONG_OBJECT.exception(table.database(), table.name(), "SEQUENCE");
        }
        return table.physicalTables().get(0);
    }
}
