package io.shardline.routing.metadata;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.StoredRows;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.OwnColumns;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one table of information_schema that concern a user's databases. One physical table stands for each
 * logical one, and the others add only their figures.
 */
final class LogicalRows {
    private static final List<String> SUMMED = List.of("TABLE_ROWS", "DATA_LENGTH", "INDEX_LENGTH", "DATA_FREE");
    private static final String AVERAGE = "AVG_ROW_LENGTH";
    private static final Set<String> OF_ONE_PART =
            Functions.words("AUTO_INCREMENT CARDINALITY CHECK_TIME CHECKSUM UPDATE_TIME");

    /** Each fetched row starts with the number of its source and its table's name. */
    private static final int OWN_COLUMNS = 2;

    private static final String MYSQL_CHECKED_TABLE = "(SELECT TABLE_NAME FROM information_schema.TABLE_CONSTRAINTS o"
            + " WHERE o.CONSTRAINT_SCHEMA = t.CONSTRAINT_SCHEMA AND o.CONSTRAINT_NAME = t.CONSTRAINT_NAME AND o.CONSTRAINT_TYPE = 'CHECK')";

    /**
     * One statement's share of the rows.
     *
     * @param database null for rows that are passed on as they are
     * @param tables by physical name
     */
    private record Source(
            Shard shard, String condition, @Nullable LogicalDatabase database, Map<String, LogicalTable> tables) {}

    private final SystemTable table;
    private final PlanContext context;
    private final String tableName;
    private final List<Source> sources = new ArrayList<>();

    /** @param wanted whether the statement may read a column */
    LogicalRows(
            SystemTable table, NameFilter filter, Predicate<String> wanted, PlanContext context, Topology topology) {
        this.table = table;
        this.context = context;
        this.tableName = table.scope != SystemTable.Scope.TABLE
                ? "''"
                : table == SystemTable.CHECK_CONSTRAINTS
                                && !context.dialect().version().mariaDb()
                        ? MYSQL_CHECKED_TABLE
                        : table.tableColumn;
        Shard any = Names.anyShard(topology, context);
        if (table.scope == SystemTable.Scope.SERVER) {
            // A pooled connection keeps, as NULL, the variables of the sessions that it has served.
            sources.add(new Source(
                    any, table == SystemTable.USER_VARIABLES ? "VARIABLE_VALUE IS NOT NULL" : "TRUE", null, Map.of()));
        } else if (table.scope != SystemTable.Scope.NONE) {
            Predicate<String> schemas = filter.on(table.schemaColumn);
            Predicate<String> tables = filter.on(table.tableColumn);
            if (schemas.test(Names.INFORMATION_SCHEMA)) {
                addItself(any, tables);
            }
            boolean sums = wanted.test(AVERAGE) || SUMMED.stream().anyMatch(wanted);
            topology.databases().stream()
                    .filter(database -> context.user().mayUse(database.name()) && schemas.test(database.name()))
                    .forEach(database -> add(database, tables, sums && hasFigures()));
        }
        if (sources.isEmpty()) {
            sources.add(new Source(any, "FALSE", null, Map.of()));
        }
    }

    private boolean hasFigures() {
        return table == SystemTable.TABLES || table == SystemTable.PARTITIONS;
    }

    private void addItself(Shard shard, Predicate<String> tables) {
        if (table == SystemTable.SCHEMATA) {
            sources.add(new Source(shard, inSchema(Names.INFORMATION_SCHEMA), null, Map.of()));
        } else if (table == SystemTable.TABLES || table == SystemTable.COLUMNS) {
            List<String> names = Stream.of(SystemTable.values())
                    .map(SystemTable::name)
                    .filter(tables.or(name -> tables.test(name.toLowerCase(Locale.ROOT))))
                    .toList();
            if (!names.isEmpty()) {
                sources.add(new Source(shard, inSchema(Names.INFORMATION_SCHEMA) + among(names), null, Map.of()));
            }
        }
    }

    private void add(LogicalDatabase database, Predicate<String> tables, boolean everyPart) {
        Shard home = database.defaultShard();
        if (table.scope == SystemTable.Scope.DATABASE) {
            sources.add(new Source(home, inSchema(home.schema()), database, Map.of()));
            return;
        }
        Map<Shard, Map<String, LogicalTable>> byShard = new LinkedHashMap<>();
        for (LogicalTable logical : database.visibleTables()) {
            if (logical.schema() != null && tables.test(logical.name())) {
                List<PhysicalTable> parts =
                        everyPart && logical.isSharded() ? logical.physicalTables() : List.of(standIn(logical, home));
                parts.forEach(part -> byShard.computeIfAbsent(part.shard(), shard -> new LinkedHashMap<>())
                        .put(part.name(), logical));
            }
        }
        byShard.forEach((shard, named) ->
                sources.add(new Source(shard, inSchema(shard.schema()) + among(named.keySet()), database, named)));
    }

    private static PhysicalTable standIn(LogicalTable table, Shard home) {
        return Objects.requireNonNullElse(
                table.standIn(home), table.physicalTables().get(0));
    }

    /** MariaDB opens only the schema, and the table, that a plain equality names. */
    private String inSchema(String schema) {
        return table.schemaColumn + " = " + literal(schema);
    }

    private String among(Collection<String> names) {
        String list = names.stream().map(LogicalRows::literal).collect(Collectors.joining(", "));
        return " AND " + tableName + (names.size() == 1 ? " = " + list : " IN (" + list + ")");
    }

    private static String literal(String name) {
        return SqlText.hexString("utf8mb3", name.getBytes(StandardCharsets.UTF_8));
    }

    Route read() {
        List<ShardStatement> statements = new ArrayList<>();
        for (Source source : sources) {
            String sql = "SELECT " + statements.size() + " AS source, " + tableName + " AS part, t.* FROM "
                    + table.qualifiedName() + " AS t WHERE " + source.condition();
            statements.add(new ShardStatement(
                    source.shard(), sql.getBytes(StandardCharsets.US_ASCII), List.of(), ShardStatement.NO_KEY, false));
        }
        return Route.Read.onPrimary(
                statements, statements.size() == 1 ? null : Pipeline.CONCATENATION.bind(Limit.NONE, 0));
    }

    static List<ColumnDefinition> columns(StoredRows fetched) {
        return fetched.columns().subList(OWN_COLUMNS, fetched.columns().size());
    }

    /** Each row by column name, without its NULLs, in the order of the sources. */
    List<Map<String, String>> renamed(StoredRows fetched) {
        List<String> names = columns(fetched).stream().map(InlineRows::nameOf).toList();
        ListMultimap<Integer, Map<String, String>> rows = ArrayListMultimap.create();
        Map<List<Object>, Map<String, String>> totals = new HashMap<>();
        for (List<byte @Nullable []> values : fetched) {
            Map<String, String> row = new HashMap<>();
            for (int column = 0; column < names.size(); column++) {
                byte[] value = values.get(OWN_COLUMNS + column);
                if (value != null) {
                    row.put(names.get(column), text(value));
                }
            }
            int number = Integer.parseInt(text(values.get(0)));
            Source source = sources.get(number);
            LogicalDatabase database = source.database();
            LogicalTable logical = source.tables().get(text(values.get(1)));
            // MariaDB compares these names without regard to case.
            if (database != null && table.scope == SystemTable.Scope.TABLE && logical == null) {
                continue;
            }
            if (logical != null && logical.isDerived()) {
                String key = row.getOrDefault("INDEX_NAME", row.get("CONSTRAINT_NAME"));
                if (OwnColumns.hide(logical, row.get("COLUMN_NAME"), key)) {
                    continue;
                }
                dropTracesOfBuild(row, logical);
            }
            if (database != null) {
                rename(row, source.shard(), database, logical);
            }
            if (logical != null && logical.isSharded() && hasFigures()) {
                Map<String, String> total = totals.putIfAbsent(
                        List.of(
                                logical,
                                row.getOrDefault("PARTITION_NAME", ""),
                                row.getOrDefault("SUBPARTITION_NAME", "")),
                        row);
                if (total != null) {
                    addFigures(row, total);
                    continue;
                }
            }
            rows.put(number, row);
        }
        return IntStream.range(0, sources.size())
                .boxed()
                .flatMap(number -> rows.get(number).stream())
                .toList();
    }

    private static String text(byte @Nullable [] value) {
        return value == null ? "" : new String(value, StandardCharsets.UTF_8);
    }

    private void rename(
            Map<String, String> row, Shard shard, LogicalDatabase database, @Nullable LogicalTable logical) {
        row.replaceAll((column, value) -> switch (column) {
            case "TABLE_NAME", "REFERENCED_TABLE_NAME", "EVENT_OBJECT_TABLE" -> shard.logicalName(value);
            case "CONSTRAINT_NAME", "UNIQUE_CONSTRAINT_NAME", "INDEX_NAME" -> ConstraintNames.logical(value, shard);
            case "DEFINER" -> context.user().name() + "@%";
            case "TABLE_COMMENT" -> value.replace("View '" + shard.schema() + ".", "View '" + database.name() + ".");
            default ->
                (column.endsWith("_SCHEMA") || column.equals("SCHEMA_NAME")) && value.equals(shard.schema())
                        ? database.name()
                        : value;
        });
        View view = logical == null ? null : database.view(logical.name());
        if (table == SystemTable.VIEWS && view != null) {
            row.put("VIEW_DEFINITION", view.query());
            row.put("CHARACTER_SET_CLIENT", view.options().charset());
        } else if (logical != null && logical.isSharded()) {
            row.keySet().removeAll(OF_ONE_PART);
        } else if (logical != null && logical.isBroadcast()) {
            row.remove("AUTO_INCREMENT");
        }
    }

    private static void dropTracesOfBuild(Map<String, String> row, LogicalTable derived) {
        row.replace("TABLE_COMMENT", "");
        row.remove("AUTO_INCREMENT");
        if (OwnColumns.areInPrimaryKey(derived)) {
            row.replace("COLUMN_KEY", "PRI", "");
        }
    }

    private static void addFigures(Map<String, String> part, Map<String, String> total) {
        SUMMED.forEach(column -> total.put(column, String.valueOf(figure(total, column) + figure(part, column))));
        long count = figure(total, "TABLE_ROWS");
        total.put(AVERAGE, String.valueOf(count == 0 ? 0 : figure(total, "DATA_LENGTH") / count));
    }

    private static long figure(Map<String, String> row, String column) {
        return Long.parseLong(row.getOrDefault(column, "0"));
    }
}
