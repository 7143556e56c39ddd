package io.shardline.catalog.flavor;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A row of a SHOW statement, under MySQL 8.4's column names: "Source" for "Master" and "Replica" for "Slave". */
record StatusRow(Map<String, String> columns) {
    static List<StatusRow> all(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            ResultSetMetaData metadata = result.getMetaData();
            List<StatusRow> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, String> columns = new HashMap<>();
                for (int i = 1; i <= metadata.getColumnCount(); i++) {
                    columns.put(
                            metadata.getColumnLabel(i)
                                    .replace("Master", "Source")
                                    .replace("Slave", "Replica"),
                            Objects.requireNonNullElse(result.getString(i), ""));
                }
                rows.add(new StatusRow(columns));
            }
            return rows;
        }
    }

    static StatusRow first(Connection connection, String sql) throws SQLException {
        List<StatusRow> rows = all(connection, sql);
        if (rows.isEmpty()) {
            throw new SQLException(sql + " gives no row");
        }
        return rows.get(0);
    }

    /** The result of a query with one row and one column. */
    static String value(Connection connection, String sql) throws SQLException {
        return first(connection, sql).columns().values().iterator().next();
    }

    /** Empty for NULL, and for a column that this flavour lacks. */
    String text(String column) {
        return columns.getOrDefault(column, "");
    }

    long number(String column) {
        return Long.parseLong(text(column));
    }

    /** The items of a comma-separated column. */
    List<String> list(String column) {
        return Arrays.stream(text(column).split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }
}
