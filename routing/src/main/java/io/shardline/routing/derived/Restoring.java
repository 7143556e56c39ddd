package io.shardline.routing.derived;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.Topology;
import org.jspecify.annotations.Nullable;

/** A dump holds a derived table like any other. Its restore passes over that part, since the sources bring the rows back. */
public final class Restoring {
    private Restoring() {}

    /** The derived table that a statement of a dump would drop, create, lock or fill; null for any other statement. */
    public static @Nullable DerivedTable passedOver(Tokens statement, PlanContext context, Topology topology) {
        Cursor cursor = new Cursor(statement);
        boolean defines = cursor.accept("CREATE", "TABLE");
        boolean fills = cursor.accept("INSERT", "INTO")
                || cursor.accept("INSERT", "IGNORE", "INTO")
                || cursor.accept("REPLACE", "INTO");
        if (!defines
                && !fills
                && !cursor.accept("DROP", "TABLE", "IF", "EXISTS")
                && !cursor.accept("LOCK", "TABLES")
                && !cursor.accept("ALTER", "TABLE")) {
            return null;
        }
        cursor.accept("IF", "NOT", "EXISTS");
        TableName name = cursor.tableName();
        DerivedTable table = Names.database(topology, context, name.database()).derived(name.name());
        if (table == null || context.temporaryTable(name.database(), name.name()) != null) {
            return null;
        }
        Names.requireWriter(context, statement.word(0), name.name());
        if (!cursor.accept("WRITE") && cursor.acceptAny("DISABLE", "ENABLE")) {
            cursor.accept("KEYS");
        }
        return defines || fills || cursor.atEnd() ? table : null;
    }
}
