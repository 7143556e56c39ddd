package io.shardline.routing.show;

import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.plan.Route;

/** The SHOW statements that list what information_schema has, each written as a query of it. */
final class Statuses {
    private static final String CONTEXT =
            "CHARACTER_SET_CLIENT AS character_set_client, COLLATION_CONNECTION AS collation_connection, DATABASE_COLLATION AS `Database Collation`";

    private Statuses() {}

    static Route tables(String database, Filter filter) {
        String columns = """
                TABLE_NAME AS Name, ENGINE AS Engine, VERSION AS Version, ROW_FORMAT AS Row_format, TABLE_ROWS AS `Rows`,
                AVG_ROW_LENGTH AS Avg_row_length, DATA_LENGTH AS Data_length, MAX_DATA_LENGTH AS Max_data_length,
                INDEX_LENGTH AS Index_length, DATA_FREE AS Data_free, AUTO_INCREMENT AS Auto_increment,
                CREATE_TIME AS Create_time, UPDATE_TIME AS Update_time, CHECK_TIME AS Check_time,
                TABLE_COLLATION AS Collation, CHECKSUM AS Checksum, CREATE_OPTIONS AS Create_options, TABLE_COMMENT AS Comment""";
        boolean mariaDb = filter.tokens().dialect().version().mariaDb();
        return query(
                columns + (mariaDb ? ", MAX_INDEX_LENGTH AS Max_index_length, TEMPORARY AS Temporary" : ""),
                "TABLES WHERE TABLE_SCHEMA",
                database,
                like("TABLE_NAME", true, filter),
                filter,
                "CAST(Name AS BINARY)");
    }

    static Route triggers(String database, Filter filter) {
        return query(
                """
                TRIGGER_NAME AS `Trigger`, EVENT_MANIPULATION AS Event, EVENT_OBJECT_TABLE AS `Table`,
                ACTION_STATEMENT AS Statement, ACTION_TIMING AS Timing, CREATED AS Created, SQL_MODE AS sql_mode,
                DEFINER AS Definer,""" + CONTEXT,
                "TRIGGERS WHERE EVENT_OBJECT_SCHEMA",
                database,
                like("EVENT_OBJECT_TABLE", true, filter),
                filter,
                "");
    }

    static Route events(String database, Filter filter) {
        return query(
                """
                EVENT_SCHEMA AS Db, EVENT_NAME AS Name, DEFINER AS Definer, TIME_ZONE AS `Time zone`, EVENT_TYPE AS Type,
                EXECUTE_AT AS `Execute at`, INTERVAL_VALUE AS `Interval value`, INTERVAL_FIELD AS `Interval field`,
                STARTS AS Starts, ENDS AS Ends, STATUS AS Status, ORIGINATOR AS Originator,""" + CONTEXT,
                "EVENTS WHERE EVENT_SCHEMA",
                database,
                like("EVENT_NAME", false, filter),
                filter,
                "Name");
    }

    static Route routines(String kind, Filter filter) {
        return query(
                """
                ROUTINE_SCHEMA AS Db, ROUTINE_NAME AS Name, ROUTINE_TYPE AS Type, DEFINER AS Definer, LAST_ALTERED AS Modified,
                CREATED AS Created, SECURITY_TYPE AS Security_type, ROUTINE_COMMENT AS Comment,""" + CONTEXT,
                "ROUTINES WHERE ROUTINE_TYPE",
                kind,
                like("ROUTINE_NAME", false, filter),
                filter,
                "Db, Name");
    }

    /** The plain LIKE lets the other tables go unread. */
    private static String like(String column, boolean caseMatters, Filter filter) {
        if (!filter.tokens().is(filter.from(), "LIKE")) {
            return "";
        }
        return " AND " + column + filter.text()
                + (caseMatters ? " AND CONVERT(" + column + " USING utf8mb4) COLLATE utf8mb4_bin" + filter.text() : "");
    }

    private static Route query(String columns, String source, String value, String like, Filter filter, String order) {
        Dialect dialect = filter.tokens().dialect();
        return new Route.Instead(Lexer.lex(
                "SELECT * FROM (SELECT " + columns + " FROM information_schema." + source + " = "
                        + SqlText.quoteString(value, dialect) + like + ") AS shown"
                        + (like.isEmpty() ? filter.text() : "") + (order.isEmpty() ? "" : " ORDER BY " + order),
                dialect));
    }
}
