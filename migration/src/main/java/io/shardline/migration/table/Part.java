package io.shardline.migration.table;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.PhysicalTable;

/** One real table, on a server that {@link ServerPools} knows by this name. */
public record Part(String server, String schema, String table) {
    public static Part of(PhysicalTable table) {
        return new Part(table.shard().server(), table.shard().schema(), table.name());
    }

    /** The quoted schema and name. */
    public String sql() {
        return SqlText.quoteName(schema) + "." + SqlText.quoteName(table);
    }

    @Override
    public String toString() {
        return schema + "." + table + " on " + server;
    }
}
