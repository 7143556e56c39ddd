package io.shardline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One-line JDBC calls. The text is sent as it is written, and values come back as strings, NULL as null. */
public final class Sql {
    private Sql() {}

    public static void execute(Connection connection, String... statements) throws SQLException {
        try (Statement statement = verbatim(connection)) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** The affected rows. JDBC drivers count matched rows unless {@code useAffectedRows=true}. */
    public static long update(Connection connection, String sql) throws SQLException {
        try (Statement statement = verbatim(connection)) {
            return statement.executeLargeUpdate(sql);
        }
    }

    public static List<List<String>> rows(Connection connection, String query) throws SQLException {
        try (Statement statement = verbatim(connection)) {
            return rows(statement.executeQuery(query));
        }
    }

    /** Reads the result to its end and closes it. */
    public static List<List<String>> rows(ResultSet result) throws SQLException {
        try (result) {
            List<List<String>> rows = new ArrayList<>();
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<String> row = new ArrayList<>(width);
                for (int column = 1; column <= width; column++) {
                    row.add(result.getString(column));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    /** Each row as one string, such as {@code 42|Ana|null}. */
    public static List<String> lines(Connection connection, String query) throws SQLException {
        return rows(connection, query).stream()
                .map(row -> String.join("|", row))
                .toList();
    }

    public static List<String> column(Connection connection, String query) throws SQLException {
        return rows(connection, query).stream().map(row -> row.get(0)).toList();
    }

    /** The first value of the query's only row. */
    public static String value(Connection connection, String query) throws SQLException {
        List<String> values = column(connection, query);
        assertThat(values).as(query).hasSize(1);
        return values.get(0);
    }

    /** The error that the statement gives; the test fails if it succeeds. */
    public static SQLException error(Connection connection, String sql) {
        try {
            execute(connection, sql);
        } catch (SQLException e) {
            return e;
        }
        throw new AssertionError("expected an error from: " + sql);
    }

    public static Statement verbatim(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }
}
