package io.shardline.catalog;

import com.google.common.hash.Hashing;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A row of {@code _shardline.changes_v1}: a schema change that has begun on a table. It lies on the server of the
 * table's first physical table, and its proxy holds a user lock while it runs, which a crash frees.
 *
 * @param digest the same for every spelling of the statement that differs only in spacing, comments and letter case
 * @param before a digest of the first physical table's outline when the change began
 * @param clock the timestamp that it runs under, from which a new column's defaults are made
 */
record ChangeRecord(TableName table, String statement, String digest, String before, String clock, boolean running) {
    private static final String CREATE = """
            CREATE TABLE IF NOT EXISTS _shardline.changes_v1 (database_name VARCHAR(64) NOT NULL,
              table_name VARCHAR(64) NOT NULL, statement TEXT NOT NULL, digest CHAR(64) NOT NULL,
              outline_before CHAR(64) NOT NULL, clock VARCHAR(32) NOT NULL, lock_name VARCHAR(64) NOT NULL,
              PRIMARY KEY (database_name, table_name)) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin""";

    static String lockOf(TableName table) {
        return "shardline:change:"
                + digest(List.of(table.database(), table.table())).substring(0, 32);
    }

    static String digest(List<String> parts) {
        return Hashing.sha256().hashUnencodedChars(String.join("\0", parts)).toString();
    }

    static List<ChangeRecord> readAll(Jdbc jdbc) throws SQLException {
        return read(jdbc, "TRUE ORDER BY 1, 2");
    }

    /** Also creates the table, which a server gets with its first change. */
    static Optional<ChangeRecord> find(Jdbc jdbc, TableName table) throws SQLException {
        jdbc.execute(CREATE);
        return read(jdbc, "database_name = ? AND table_name = ?", table.database(), table.table()).stream()
                .findFirst();
    }

    private static List<ChangeRecord> read(Jdbc jdbc, String condition, Object... parameters) throws SQLException {
        return jdbc.listIfExists(
                "SELECT database_name, table_name, statement, digest, outline_before, clock, NOT IS_FREE_LOCK(lock_name)"
                        + " FROM _shardline.changes_v1 WHERE "
                        + condition,
                row -> new ChangeRecord(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6),
                        row.getBoolean(7)),
                parameters);
    }

    void write(Jdbc jdbc) throws SQLException {

        jdbc.execute(
                "REPLACE INTO _shardline.changes_v1 VALUES (?, ?, ?, ?, ?, ?, ?)",
                table.database(),
                table.table(),
                statement,
                digest,
                before,
                clock,
                lockOf(table));
    }

    static void delete(Jdbc jdbc, TableName table) throws SQLException {
        jdbc.execute(
                "DELETE FROM _shardline.changes_v1 WHERE database_name = ? AND table_name = ?",
                table.database(),
                table.table());
    }
}
