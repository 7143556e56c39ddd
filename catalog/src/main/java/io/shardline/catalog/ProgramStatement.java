package io.shardline.catalog;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.Shard;
import java.sql.SQLException;

/** DDL on a view or a routine, with the settings that these keep from their making. */
record ProgramStatement(String server, String schema, String sqlMode, String collation, String sql) {
    static ProgramStatement on(Shard shard, String collation, String sql) {
        return new ProgramStatement(shard.server(), shard.schema(), "", collation, sql);
    }

    static ProgramStatement on(Shard shard, String sql) {
        return on(shard, "utf8mb4_general_ci", sql);
    }

    void run(Jdbc jdbc) throws SQLException {
        jdbc.execute(
                "SET @mode = @@sql_mode, @collation = @@collation_connection, sql_mode = ?, collation_connection = ?",
                sqlMode,
                collation);
        try {
            jdbc.executeVerbatim("USE " + SqlText.quoteName(schema));
            jdbc.executeVerbatim(sql);
        } finally {
            jdbc.execute("SET sql_mode = @mode, collation_connection = @collation");
            // A server prints the names of the current schema unqualified.
            jdbc.execute("USE _shardline");
        }
    }
}
