package io.shardline.routing.show;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.UncachedPlan;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans SHOW and DESCRIBE. A server evaluates every LIKE and WHERE. */
public final class ShowPlanner {
    private final Cursor cursor;
    private final Tokens tokens;
    private final PlanContext context;
    private final Topology topology;
    private final Splice sql;

    private ShowPlanner(Tokens tokens, SessionView session, Topology topology) {
        this.cursor = new Cursor(tokens);
        this.tokens = tokens;
        this.context = session.context();
        this.topology = topology;
        this.sql = new Splice(tokens, session);
    }

    public static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Filter.refuseUnsafe(tokens);
        return new UncachedPlan(session -> new ShowPlanner(tokens, session, topology).route());
    }

    private Route route() {
        if (cursor.acceptAny("DESCRIBE", "DESC", "EXPLAIN")) {
            return describe();
        }
        if (!cursor.accept("SHOW")) {
            throw unsupported();
        }
        if (cursor.accept("CREATE")) {
            return create();
        }
        boolean full = cursor.accept("FULL");
        if (cursor.acceptAny("DATABASES", "SCHEMAS")) {
            Listings.databases(topology, context, Filter.read(cursor), sql);
            return on(Names.anyShard(topology, context), List.of(), null);
        }
        if (cursor.accept("TABLES")) {
            LogicalDatabase database = database();
            Listings.tables(database, full, Filter.read(cursor), sql);
            return on(database.defaultShard(), List.of(), null);
        }
        if (cursor.accept("TABLE", "STATUS")) {
            LogicalDatabase database = database();
            Listings.tableStatus(database, context, Filter.read(cursor), sql);
            return on(database.defaultShard(), List.of(), null);
        }
        if (cursor.acceptAny("COLUMNS", "FIELDS")) {
            return ofTable(false);
        }
        return cursor.acceptAny("INDEX", "INDEXES", "KEYS") ? ofTable(true) : ofServer();
    }

    private LogicalDatabase database() {
        return Names.database(topology, context, cursor.acceptAny("FROM", "IN") ? cursor.name() : null);
    }

    private Route describe() {
        PhysicalTable table = existing(cursor.tableName()).physicalTables().get(0);
        int pattern = cursor.position();
        cursor.skip();
        cursor.expectEnd();
        sql.text("DESCRIBE").table(table).verbatim(pattern, tokens.count());
        return on(table.shard(), List.of(table), null);
    }

    private Route create() {
        if (cursor.acceptAny("DATABASE", "SCHEMA")) {
            cursor.accept("IF", "NOT", "EXISTS");
            int name = cursor.position();
            Shard shard = Names.database(topology, context, cursor.name()).defaultShard();
            cursor.expectEnd();
            sql.verbatim(0, name).text(" ").name(shard.schema());
            return on(shard, List.of(), LogicalNames.ofDatabase(shard, context));
        }
        if (!cursor.accept("TABLE")) {
            throw unsupported();
        }
        LogicalTable table = existing(cursor.tableName());
        cursor.expectEnd();
        if (table.schema() != null && table.schema().view()) {
            throw ErrorCode.UNSUPPORTED.exception("showing the definition of a view");
        }
        PhysicalTable physical = table.physicalTables().get(0);
        sql.text("SHOW CREATE TABLE").table(physical);
        LogicalDatabase database = Names.database(topology, context, table.database());
        return on(physical.shard(), List.of(physical), LogicalNames.ofDefinition(database, table, context));
    }

    private Route ofTable(boolean indexes) {
        if (!cursor.acceptAny("FROM", "IN")) {
            throw cursor.syntaxError();
        }
        TableName name = cursor.tableName();
        String database = cursor.acceptAny("FROM", "IN") ? cursor.name() : name.database();
        LogicalTable table = Names.existing(topology, context, database, name.name());
        PhysicalTable physical = table.physicalTables().get(0);
        Filter filter = Filter.read(cursor);
        boolean mapped = indexes && table.isSharded();
        if (mapped && (filter.mentions("Table") || filter.mentions("Cardinality"))) {
            throw ErrorCode.UNSUPPORTED.exception("a condition on Table or Cardinality in SHOW INDEX");
        }
        sql.verbatim(0, name.from()).table(physical);
        filter.copyTo(sql);
        return on(physical.shard(), List.of(physical), mapped ? LogicalNames.ofIndexes(table, context) : null);
    }

    private LogicalTable existing(TableName name) {
        return Names.existing(topology, context, name.database(), name.name());
    }

    private Route ofServer() {
        boolean global = cursor.accept("GLOBAL");
        cursor.acceptAny("SESSION", "LOCAL", "STORAGE");
        if (!global && cursor.accept("VARIABLES")) {
            Listings.sessionVariables(context, Filter.read(cursor), sql);
        } else if (cursor.accept("CHARACTER", "SET")
                || cursor.acceptAny("VARIABLES", "STATUS", "COLLATION", "CHARSET", "ENGINES", "PLUGINS")) {
            sql.verbatim(0, cursor.position());
            Filter.read(cursor).copyTo(sql);
        } else {
            throw unsupported();
        }
        return on(Names.anyShard(topology, context), List.of(), null);
    }

    private Route on(Shard shard, List<PhysicalTable> tables, @Nullable LogicalNames names) {
        // With its schema current, a server leaves the schema out of a definition's foreign keys.
        return Route.Read.onPrimary(
                List.of(new ShardStatement(shard, sql.toBytes(), tables, ShardStatement.NO_KEY, names != null)), names);
    }

    private RuntimeException unsupported() {
        return ErrorCode.UNSUPPORTED.exception(tokens.source(0, Math.max(2, cursor.position() + 1)));
    }
}
