package io.shardline.routing.plan;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Queries that show one server's information_schema under logical names. One physical table stands for each logical
 * one. Figures that describe only that physical table are NULL.
 */
public final class InformationSchema {
    private static final Set<String> OF_THE_SERVER =
            Functions.words("CHARACTER_SETS COLLATIONS COLLATION_CHARACTER_SET_APPLICABILITY ENGINES KEYWORDS");
    private static final Set<String> FIGURES = Functions.words("""
            TABLE_ROWS AVG_ROW_LENGTH DATA_LENGTH MAX_DATA_LENGTH INDEX_LENGTH DATA_FREE AUTO_INCREMENT UPDATE_TIME
            CHECK_TIME CHECKSUM CARDINALITY""");

    /** The columns of each table, with {@code ma:} or {@code my:} before those that only MariaDB or MySQL has. */
    private static final Map<String, String> COLUMNS = Map.of(
            "SCHEMATA", """
            CATALOG_NAME SCHEMA_NAME DEFAULT_CHARACTER_SET_NAME DEFAULT_COLLATION_NAME SQL_PATH ma:SCHEMA_COMMENT
            my:DEFAULT_ENCRYPTION""",
            "TABLES", """
            TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE ENGINE VERSION ROW_FORMAT TABLE_ROWS AVG_ROW_LENGTH
            DATA_LENGTH MAX_DATA_LENGTH INDEX_LENGTH DATA_FREE AUTO_INCREMENT CREATE_TIME UPDATE_TIME CHECK_TIME
            TABLE_COLLATION CHECKSUM CREATE_OPTIONS TABLE_COMMENT ma:MAX_INDEX_LENGTH ma:TEMPORARY""",
            "COLUMNS", """
            TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME ORDINAL_POSITION COLUMN_DEFAULT IS_NULLABLE DATA_TYPE
            CHARACTER_MAXIMUM_LENGTH CHARACTER_OCTET_LENGTH NUMERIC_PRECISION NUMERIC_SCALE DATETIME_PRECISION
            CHARACTER_SET_NAME COLLATION_NAME COLUMN_TYPE COLUMN_KEY EXTRA PRIVILEGES COLUMN_COMMENT ma:IS_GENERATED
            GENERATION_EXPRESSION my:SRS_ID""",
            "STATISTICS", """
            TABLE_CATALOG TABLE_SCHEMA TABLE_NAME NON_UNIQUE INDEX_SCHEMA INDEX_NAME SEQ_IN_INDEX COLUMN_NAME COLLATION
            CARDINALITY SUB_PART PACKED NULLABLE INDEX_TYPE COMMENT INDEX_COMMENT ma:IGNORED my:IS_VISIBLE
            my:EXPRESSION""",
            "KEY_COLUMN_USAGE", """
            CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME
            ORDINAL_POSITION POSITION_IN_UNIQUE_CONSTRAINT REFERENCED_TABLE_SCHEMA REFERENCED_TABLE_NAME
            REFERENCED_COLUMN_NAME""",
            "TABLE_CONSTRAINTS", """
            CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME TABLE_SCHEMA TABLE_NAME CONSTRAINT_TYPE my:ENFORCED""",
            "REFERENTIAL_CONSTRAINTS", """
            CONSTRAINT_CATALOG CONSTRAINT_SCHEMA CONSTRAINT_NAME UNIQUE_CONSTRAINT_CATALOG UNIQUE_CONSTRAINT_SCHEMA
            UNIQUE_CONSTRAINT_NAME MATCH_OPTION UPDATE_RULE DELETE_RULE TABLE_NAME REFERENCED_TABLE_NAME""");

    private InformationSchema() {}

    /** A parenthesised query that stands for a table of information_schema, on {@link Names#anyShard}. */
    public static String derivedTable(String table, PlanContext context, Topology topology) {
        List<LogicalDatabase> visible = topology.databases().stream()
                .filter(database -> context.user().mayUse(database.name()))
                .toList();
        return derivedTable(
                table, context, visible, Names.anyShard(topology, context).server());
    }

    /** The same, for some databases and a given server. */
    public static String derivedTable(
            String table, PlanContext context, List<LogicalDatabase> databases, String server) {
        String name = table.toUpperCase(Locale.ROOT);
        if (OF_THE_SERVER.contains(name)) {
            return "(SELECT * FROM information_schema." + name + ")";
        }
        String allColumns = COLUMNS.get(name);
        if (allColumns == null) {
            throw ErrorCode.UNSUPPORTED.exception("information_schema." + table);
        }
        String flavor = context.dialect().version().mariaDb() ? "ma:" : "my:";
        List<String> columns = Stream.of(allColumns.split("\\s+"))
                .map(column -> column.replace(flavor, ""))
                .filter(column -> !column.contains(":"))
                .toList();
        StringJoiner branches = new StringJoiner(" UNION ALL ", "(", ")")
                .setEmptyValue("(SELECT * FROM information_schema." + name + " LIMIT 0)");
        for (LogicalDatabase database : databases) {
            if (name.equals("SCHEMATA")) {
                Shard shard = database.shards().stream()
                        .filter(candidate -> candidate.server().equals(server))
                        .findFirst()
                        .orElseThrow(() -> elsewhere(database.name()));
                branches.add(select(name, columns, shard, List.of(), database));
            } else {
                standIns(database, server)
                        .forEach((shard, tables) -> branches.add(select(name, columns, shard, tables, database)
                                + " AND CAST(TABLE_NAME AS BINARY) IN " + names(tables.stream())));
            }
        }
        return branches.toString();
    }

    private static Map<Shard, List<PhysicalTable>> standIns(LogicalDatabase database, String server) {
        Map<Shard, List<PhysicalTable>> byShard = new LinkedHashMap<>();
        for (LogicalTable table : database.tables()) {
            if (table.schema() != null) {
                PhysicalTable standIn = table.physicalTables().stream()
                        .filter(physical -> physical.shard().server().equals(server))
                        .findFirst()
                        .orElseThrow(() -> elsewhere(table.toString()));
                byShard.computeIfAbsent(standIn.shard(), shard -> new ArrayList<>())
                        .add(standIn);
            }
        }
        return byShard;
    }

    private static RuntimeException elsewhere(String name) {
        return ErrorCode.UNSUPPORTED.exception("information_schema while '" + name
                + "' has no part on the server of the default shard; use SHOW TABLES and SHOW COLUMNS");
    }

    private static String select(
            String table, List<String> columns, Shard shard, List<PhysicalTable> tables, LogicalDatabase database) {
        // MariaDB opens only the schema that a plain equality names.
        String schemaColumn = columns.contains("TABLE_SCHEMA") ? "TABLE_SCHEMA" : columns.get(1);
        return columns.stream()
                        .map(column -> expression(column, shard, tables, database) + " AS " + SqlText.quoteName(column))
                        .collect(Collectors.joining(", ", "SELECT ", ""))
                + " FROM information_schema." + table + " WHERE " + schemaColumn + " = " + literal(shard.schema());
    }

    private static String expression(String name, Shard shard, List<PhysicalTable> tables, LogicalDatabase database) {
        String column = SqlText.quoteName(name);
        if (name.endsWith("_SCHEMA") || name.equals("SCHEMA_NAME")) {
            return "IF(" + column + " = " + literal(shard.schema()) + ", " + literal(database.name()) + ", " + column
                    + ")";
        }
        if (name.endsWith("TABLE_NAME")) {
            // The parent of a stand-in's foreign key is a stand-in of the same shard.
            StringJoiner cases = new StringJoiner(
                            " ", "CASE CAST(" + column + " AS BINARY) ", " ELSE " + column + " END")
                    .setEmptyValue(column);
            suffixed(tables)
                    .forEach(table ->
                            cases.add("WHEN " + literal(table.name()) + " THEN " + literal(table.logicalName())));
            return cases.toString();
        }
        if (name.equals("CONSTRAINT_NAME")) {
            // A server names an unnamed constraint after its table.
            StringJoiner cases = new StringJoiner(" ", "CASE ", " ELSE " + column + " END").setEmptyValue(column);
            suffixed(tables)
                    .forEach(table -> cases.add("WHEN CAST(TABLE_NAME AS BINARY) = " + literal(table.name())
                            + " THEN REPLACE(" + column + ", " + literal(table.name() + "_") + ", "
                            + literal(table.logicalName() + "_") + ")"));
            return cases.toString();
        }
        if (FIGURES.contains(name)) {
            Stream<PhysicalTable> whole = tables.stream()
                    .filter(table -> database.tableToDrop(table.logicalName()).isUnsharded());
            return "IF(CAST(TABLE_NAME AS BINARY) IN " + names(whole) + ", " + column + ", NULL)";
        }
        return column;
    }

    private static Stream<PhysicalTable> suffixed(List<PhysicalTable> tables) {
        return tables.stream().filter(table -> !table.name().equals(table.logicalName()));
    }

    private static String names(Stream<PhysicalTable> tables) {
        return Stream.concat(Stream.of(""), tables.map(PhysicalTable::name))
                .map(InformationSchema::literal)
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private static String literal(String name) {
        return SqlText.hexString("utf8mb3", name.getBytes(StandardCharsets.UTF_8));
    }
}
