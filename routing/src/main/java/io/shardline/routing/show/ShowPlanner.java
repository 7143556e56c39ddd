package io.shardline.routing.show;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.ddl.Sequences;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.metadata.SystemTable;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.scan.TableNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

    /** The plan holds for every statement of this shape. */
    public static Plan plan(Tokens tokens, Topology topology) {
        Filter.refuseUnsafe(tokens);
        return new Showing(topology);
    }

    private record Showing(Topology topology) implements Plan {
        @Override
        public Route bind(Tokens statement, SessionView session) {
            return new ShowPlanner(statement, session, topology).route();
        }

        @Override
        public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
            return null;
        }
    }

    private Route route() {
        if (cursor.acceptAny("DESCRIBE", "DESC", "EXPLAIN")) {
            return describe();
        }
        if (!cursor.accept("SHOW")) {
            return Maintenance.route(cursor, context, topology);
        }
        if (cursor.accept("SCHEMA", "DRIFT")) {
            cursor.expectEnd();
            return Reports.drift(context.user());
        }
        if (cursor.accept("GRANTS")) {
            return grants();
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
            return tables(full);
        }
        if (cursor.accept("TABLE", "STATUS")) {
            return Statuses.tables(databaseName(), Filter.read(cursor));
        }
        if (cursor.accept("TRIGGERS")) {
            return Statuses.triggers(databaseName(), Filter.read(cursor));
        }
        if (cursor.accept("EVENTS")) {
            return Statuses.events(databaseName(), Filter.read(cursor));
        }
        String kind = cursor.word();
        if (cursor.accept("PROCEDURE", "STATUS")
                || cursor.accept("FUNCTION", "STATUS")
                || cursor.accept("PACKAGE", "STATUS")) {
            return Statuses.routines(kind, Filter.read(cursor));
        }
        if (cursor.accept("PACKAGE", "BODY", "STATUS")) {
            return Statuses.routines("PACKAGE BODY", Filter.read(cursor));
        }
        if (cursor.acceptAny("COLUMNS", "FIELDS")) {
            return ofTable(false);
        }
        return cursor.acceptAny("INDEX", "INDEXES", "KEYS") ? ofTable(true) : ofServer();
    }

    private Route grants() {
        cursor.accept("FOR", "CURRENT_USER");
        cursor.accept("(", ")");
        if (!cursor.atEnd()) {
            throw unsupported();
        }
        return Reports.grants(context, topology);
    }

    private Route tables(boolean full) {
        String name = databaseName();
        Map<String, String> types = new LinkedHashMap<>();
        LogicalDatabase database = topology.database(name);
        if (database == null) {
            Stream.of(SystemTable.values()).forEach(table -> types.put(table.name(), "SYSTEM VIEW"));
        } else {
            database.visibleTables().stream()
                    .filter(table -> table.schema() != null)
                    .forEach(table -> types.put(table.name(), database.typeOf(table.name())));
        }
        Listings.tables(name, types, full, Filter.read(cursor), sql);
        return on(database == null ? Names.anyShard(topology, context) : database.defaultShard(), List.of(), null);
    }

    private String databaseName() {
        String name = cursor.acceptAny("FROM", "IN") ? cursor.name() : null;
        return Names.inInformationSchema(context, name)
                ? Names.INFORMATION_SCHEMA
                : Names.database(topology, context, name).name();
    }

    private Route describe() {
        TableName name = cursor.tableName();
        PhysicalTable table = described(name.database(), name.name());
        int pattern = cursor.position();
        cursor.skip();
        cursor.expectEnd();
        sql.text("DESCRIBE").table(table).verbatim(pattern, tokens.count());
        return on(table.shard(), List.of(table), LogicalNames.ofColumns(logical(name.database(), name.name())));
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
        String kind = cursor.word();
        if (!cursor.acceptAny("TABLE", "VIEW", "PROCEDURE", "FUNCTION", "TRIGGER", "SEQUENCE")) {
            throw unsupported();
        }
        TableName name = cursor.tableName();
        cursor.expectEnd();
        LogicalDatabase database = Names.database(topology, context, name.database());
        if (kind.equals("SEQUENCE")) {
            PhysicalTable sequence = Sequences.existing(name, context, topology);
            sql.text("SHOW CREATE SEQUENCE").table(sequence);
            return on(sequence.shard(), List.of(sequence), null);
        }
        if (!kind.equals("TABLE") && !kind.equals("VIEW")) {
            sql.text("SHOW CREATE " + kind + " ").name(name.name());
            return on(database.defaultShard(), List.of(), LogicalNames.ofProgram(context));
        }
        View view = TableNames.view(topology, context, name.database(), name.name());
        if (view != null) {
            return Reports.view(view, database, context);
        }
        LogicalTable table = Names.existing(topology, context, name.database(), name.name());
        if (kind.equals("VIEW")) {
            throw ErrorCode.WRONG_OBJECT.exception(database.name(), name.name(), "VIEW");
        }
        PhysicalTable physical = table.physicalTables().get(0);
        sql.text("SHOW CREATE TABLE").table(physical);

        return on(physical.shard(), List.of(physical), LogicalNames.ofDefinition(database, table, context));
    }

    private Route ofTable(boolean indexes) {
        if (!cursor.acceptAny("FROM", "IN")) {
            throw cursor.syntaxError();
        }
        TableName name = cursor.tableName();
        String database = cursor.acceptAny("FROM", "IN") ? cursor.name() : name.database();
        PhysicalTable physical = described(database, name.name());
        Filter filter = Filter.read(cursor);
        LogicalTable table = logical(database, name.name());
        LogicalNames mapped = !indexes
                ? LogicalNames.ofColumns(table)
                : table != null && (table.isSharded() || !physical.name().equals(table.name()))
                        ? LogicalNames.ofIndexes(table, context)
                        : null;
        if (indexes && mapped != null && (filter.mentions("Table") || filter.mentions("Cardinality"))) {
            throw ErrorCode.UNSUPPORTED.exception("a condition on Table or Cardinality in SHOW INDEX");
        }
        sql.verbatim(0, name.from()).table(physical);
        filter.copyTo(sql);
        return on(physical.shard(), List.of(physical), mapped);
    }

    /** Null for a table of information_schema. */
    private @Nullable LogicalTable logical(@Nullable String database, String name) {
        return Names.inInformationSchema(context, database)
                ? null
                : TableNames.tableOrView(topology, context, database, name);
    }

    /** What has the columns and indexes of a table, a view or a table of information_schema. */
    private PhysicalTable described(@Nullable String database, String name) {
        LogicalTable logical = logical(database, name);
        if (logical == null) {
            Shard any = Names.anyShard(topology, context);
            String table = SystemTable.named(name).name();
            return new PhysicalTable(
                    new Shard(Names.INFORMATION_SCHEMA, any.name(), any.server(), Names.INFORMATION_SCHEMA),
                    table,
                    table);
        }
        return logical.physicalTables().get(0);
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
