package io.shardline.catalog.quality;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.shardline.catalog.Jdbc;
import io.shardline.config.QualityCheck;
import io.shardline.config.QualityRule;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** {@code _shardline.quality_v1}: a {@link Result} for each check, on the server of its database's default shard. */
public final class ResultBook {
    private static final int LONGEST_ERROR = 2000;
    private static final Measure UNMEASURED = new Measure(Instant.EPOCH, 0, 0);
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS _shardline.quality_v1 (
              database_name VARCHAR(64) NOT NULL, table_name VARCHAR(64) NOT NULL, check_name VARCHAR(600) NOT NULL,
              checked_at_ms BIGINT NOT NULL, counted_rows BIGINT NOT NULL, found_rows BIGINT NOT NULL,
              failed_at_ms BIGINT NOT NULL, error TEXT NOT NULL, PRIMARY KEY (database_name, table_name, check_name)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    /** A check within its database. */
    public record Key(String table, String check) {
        public static Key of(QualityRule rule, QualityCheck check) {
            return new Key(rule.table(), check.name());
        }
    }

    private ResultBook() {}

    public static Map<Key, Result> read(Jdbc jdbc, String database) throws SQLException {
        return jdbc
                .listIfExists(
                        "SELECT table_name, check_name, checked_at_ms, counted_rows, found_rows, failed_at_ms, error"
                                + " FROM _shardline.quality_v1 WHERE database_name = ?",
                        row -> Map.entry(new Key(row.getString(1), row.getString(2)), result(row)),
                        database)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static Result result(ResultSet row) throws SQLException {
        Measure measure = new Measure(Instant.ofEpochMilli(row.getLong(3)), row.getLong(4), row.getLong(5));
        return new Result(
                measure.equals(UNMEASURED) ? null : measure,
                row.getLong(6) == 0 ? null : Instant.ofEpochMilli(row.getLong(6)),
                Strings.emptyToNull(row.getString(7)));
    }

    /** Not inside a transaction, since the first call creates the table. */
    public static int write(Jdbc jdbc, String database, Key key, Result result) throws SQLException {
        Measure measure = Objects.requireNonNullElse(result.measure(), UNMEASURED);
        return jdbc.executeCreating(
                CREATE,
                "REPLACE INTO _shardline.quality_v1 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                database,
                key.table(),
                key.check(),
                measure.at().toEpochMilli(),
                measure.rows(),
                measure.found(),
                Objects.requireNonNullElse(result.failedAt(), Instant.EPOCH).toEpochMilli(),
                Ascii.truncate(Strings.nullToEmpty(result.error()), LONGEST_ERROR, "..."));
    }

    public static int delete(Jdbc jdbc, String database, Key key) throws SQLException {
        return jdbc.execute(
                "DELETE FROM _shardline.quality_v1 WHERE database_name = ? AND table_name = ? AND check_name = ?",
                database,
                key.table(),
                key.check());
    }
}
