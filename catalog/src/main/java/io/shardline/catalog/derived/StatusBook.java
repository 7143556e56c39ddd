package io.shardline.catalog.derived;

import com.google.common.base.Ascii;
import io.shardline.catalog.Jdbc;
import io.shardline.config.DatabaseRule;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code _shardline.derived_v1}: a {@link Status} for each derived table, on the server of its database's default shard. */
public final class StatusBook {
    private static final int LONGEST_ERROR = 2000;
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS _shardline.derived_v1 (
              database_name VARCHAR(64) NOT NULL, table_name VARCHAR(64) NOT NULL, batch BIGINT NOT NULL,
              fresh_as_of_ms BIGINT NOT NULL, reconciled_at_ms BIGINT NOT NULL, repaired_rows BIGINT NOT NULL,
              built_rows BIGINT NOT NULL, error TEXT NOT NULL, PRIMARY KEY (database_name, table_name)
            ) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    private StatusBook() {}

    /** The name of the server whose primary the other methods are to be given. */
    public static String serverOf(DatabaseRule database) {
        return database.shard(database.defaultShard()).server();
    }

    /** By table. */
    public static Map<String, Status> read(Jdbc jdbc, String database) throws SQLException {
        return jdbc
                .listIfExists(
                        "SELECT table_name, batch, fresh_as_of_ms, reconciled_at_ms, repaired_rows, built_rows, error"
                                + " FROM _shardline.derived_v1 WHERE database_name = ?",
                        row -> Map.entry(row.getString(1), status(row)),
                        database)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Status status(ResultSet row) throws SQLException {
        String error = row.getString(7);
        return new Status(
                row.getLong(2),
                instant(row.getLong(3)),
                instant(row.getLong(4)),
                row.getLong(5),
                row.getLong(6),
                error.isEmpty() ? null : error);
    }

    /** Not inside a transaction, since the first call creates the table. */
    public static void write(Jdbc jdbc, String database, String table, Status status) throws SQLException {
        String error = status.error();
        jdbc.executeCreating(
                CREATE,
                "REPLACE INTO _shardline.derived_v1 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                database,
                table,
                status.batch(),
                millis(status.freshAsOf()),
                millis(status.reconciledAt()),
                status.repairedRows(),
                status.builtRows(),
                error == null ? "" : Ascii.truncate(error, LONGEST_ERROR, "..."));
    }

    private static long millis(@Nullable Instant time) {
        return time == null ? 0 : time.toEpochMilli();
    }

    private static @Nullable Instant instant(long millis) {
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }
}
