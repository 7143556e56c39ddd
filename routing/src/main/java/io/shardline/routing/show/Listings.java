package io.shardline.routing.show;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SessionValue;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.SystemVariable;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.Splice;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The SHOW statements that a shard would answer with its own names or values, each written as a SELECT. */
final class Listings {
    /** Those that {@link SessionReference#variable} knows. */
    private static final List<String> PROXY_VARIABLES = List.of(
            "autocommit",
            "character_set_database",
            "collation_database",
            "error_count",
            "identity",
            "in_transaction",
            "last_insert_id",
            "net_write_timeout",
            "pseudo_thread_id",
            "transaction_isolation",
            "transaction_read_only",
            "tx_isolation",
            "tx_read_only",
            "version_comment",
            "wait_timeout",
            "warning_count");

    private Listings() {}

    static void databases(Topology topology, PlanContext context, Filter filter, Splice sql) {
        sql.text("SELECT `Database` AS ").name("Database" + filter.labelSuffix());
        sql.text(" FROM (SELECT " + name(Names.INFORMATION_SCHEMA) + " AS `Database`");
        for (LogicalDatabase database : topology.databases()) {
            if (context.user().mayUse(database.name())) {
                sql.text(" UNION ALL SELECT " + name(database.name()));
            }
        }
        filter.applyTo(sql.text(") AS SCHEMATA"), "Database");
    }

    static void tables(String database, Map<String, String> types, boolean full, Filter filter, Splice sql) {
        String column = "Tables_in_" + database;
        sql.text("SELECT ").name(column).text(" AS ").name(column + filter.labelSuffix());
        sql.text((full ? ", Table_type" : "") + " FROM (SELECT " + name("") + " AS ")
                .name(column)
                .text(", 'BASE TABLE' AS Table_type FROM DUAL WHERE FALSE");
        types.forEach((table, type) -> sql.text(" UNION ALL SELECT " + name(table) + ", '" + type + "'"));
        filter.applyTo(sql.text(") AS TABLE_NAMES"), column);
    }

    /** Names of databases and tables are case-sensitive. */
    private static String name(String name) {
        return SqlText.hexString(name) + " COLLATE utf8mb4_bin";
    }

    static void sessionVariables(PlanContext context, Filter filter, Splice sql) {
        sql.text("SELECT * FROM (SELECT LOWER(VARIABLE_NAME) AS Variable_name, CASE LOWER(VARIABLE_NAME)");
        for (String variable : PROXY_VARIABLES) {
            SessionValue value = Objects.requireNonNull(
                    SessionReference.variable(new SystemVariable(SystemVariable.Scope.SESSION, variable)));
            boolean flag = value == SessionValue.AUTOCOMMIT || value == SessionValue.READ_ONLY;
            sql.text(" WHEN '" + variable + "' THEN CONVERT(" + (flag ? "IF(" : ""))
                    .value(new SessionReference(1, value))
                    .text((flag ? ", 'ON', 'OFF')" : "") + " USING utf8mb4)");
        }
        String source = context.dialect().version().mariaDb()
                ? "information_schema.SESSION_VARIABLES"
                : "performance_schema.session_variables";
        sql.text(" ELSE CONVERT(VARIABLE_VALUE USING utf8mb4) END AS Value FROM " + source + ") AS SESSION_VARIABLES");
        filter.applyTo(sql, "Variable_name");
    }
}
