package io.shardline.server.id;

import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What the tables of sequences and of worker leases have in common. */
final class IdTables {
    /** The server's clock in milliseconds since 1970, whatever the session's time zone. */
    static final String NOW_MILLIS = "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) DIV 1000)";

    private IdTables() {}

    /** Queries a table that {@code createSql} makes at its first use. */
    static <T> List<T> queryCreating(
            Connection connection, String createSql, String sql, Jdbc.RowReader<T> reader, Object... parameters)
            throws SQLException {
        Jdbc jdbc = new Jdbc(connection);
        try {
            return jdbc.list(sql, reader, parameters);
        } catch (SQLException e) {
            if (!Jdbc.isMissingTable(e)) {
                throw e;
            }
            jdbc.execute(createSql);
            return jdbc.list(sql, reader, parameters);
        }
    }
}
