package io.shardline.migration.table;

import io.shardline.catalog.Jdbc;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.Connection;
import java.sql.SQLException;

/** One real table, on a server that {@link ServerPools} knows by this name. */
public record Part(String server, String schema, String table) {
    public static Part of(PhysicalTable table) {
        return new Part(table.shard().server(), table.shard().schema(), table.name());
    }

    /** The quoted schema and name. */
    public String sql() {
        return SqlText.quoteName(schema) + "." + SqlText.quoteName(table);
    }

    /** According to the statistics of its server, which the connection must be to. */
    public long estimatedRows(Connection connection) throws SQLException {
        return new Jdbc(connection)
                .number(
                        "SELECT table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        schema,
                        table);
    }

    @Override
    public String toString() {
        return schema + "." + table + " on " + server;
    }
}
