package io.shardline.catalog;

import io.shardline.routing.lex.ServerVersion;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Statements with bound parameters on one connection. */
public final class Jdbc {
    private static final int NO_SUCH_TABLE = 1146;
    private static final int NO_SUCH_SCHEMA = 1049;

    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    interface RowHandler {
        void handle(ResultSet row) throws SQLException;
    }

    private final Connection connection;

    public Jdbc(Connection connection) {
        this.connection = connection;
    }

    public static boolean isMissingTable(SQLException e) {
        return e.getErrorCode() == NO_SUCH_TABLE || e.getErrorCode() == NO_SUCH_SCHEMA;
    }

    /** The parameter list of an IN with this many values. */
    static String placeholders(int count) {
        return "(" + String.join(", ", Collections.nCopies(count, "?")) + ")";
    }

    public ServerVersion version() throws SQLException {
        return ServerVersion.parse(connection.getMetaData().getDatabaseProductVersion());
    }

    /** Newer MariaDB gives the variable as a word, which as a number is always 0. */
    public boolean isReadOnly() throws SQLException {
        return number("SELECT CONCAT(@@global.read_only) NOT IN ('0', 'OFF')") == 1;
    }

    /** Gives the number of rows that it matched. */
    public int execute(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(sql, parameters)) {
            statement.execute();
            return statement.getUpdateCount();
        }
    }

    /** For text that the server wrote, in which '?' and braces are not the driver's. */
    void executeVerbatim(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        }
    }

    void forEach(String sql, RowHandler handler, Object... parameters) throws SQLException {
        try (PreparedStatement statement = prepare(sql, parameters);
                ResultSet rows = statement.executeQuery()) {
            while (rows.next()) {
                handler.handle(rows);
            }
        }
    }

    public <T> List<T> list(String sql, RowReader<T> reader, Object... parameters) throws SQLException {
        List<T> values = new ArrayList<>();
        forEach(sql, row -> values.add(reader.read(row)), parameters);
        return values;
    }

    /** The first column of the first row; 0 for NULL or no row. */
    public long number(String sql, Object... parameters) throws SQLException {
        return list(sql, row -> row.getLong(1), parameters).stream().findFirst().orElse(0L);
    }

    private PreparedStatement prepare(String sql, Object... parameters) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
        return statement;
    }
}
