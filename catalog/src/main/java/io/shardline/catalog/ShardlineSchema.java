package io.shardline.catalog;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The {@code _shardline} schema of a primary, and its one row about the server itself. */
public final class ShardlineSchema {
    static final int FORMAT = 1;

    private static final List<String> TABLES = List.of(
            """
            placements (database_name VARCHAR(64) NOT NULL, table_name VARCHAR(64) NOT NULL,
              placement MEDIUMTEXT NOT NULL, locations MEDIUMTEXT NOT NULL, fenced_until DATETIME(3) NULL,
              PRIMARY KEY (database_name, table_name))""",
            """
            indexes (database_name VARCHAR(64) NOT NULL, name VARCHAR(64) NOT NULL, table_name VARCHAR(64) NOT NULL,
              is_unique BOOLEAN NOT NULL, column_names TEXT NOT NULL, locations MEDIUMTEXT NOT NULL,
              PRIMARY KEY (database_name, name))""",
            "collations (name VARCHAR(64) PRIMARY KEY, weights LONGBLOB NOT NULL)",
            "readers (id VARCHAR(64) PRIMARY KEY, generation BIGINT NOT NULL)",
            """
            decisions (xid VARBINARY(64) PRIMARY KEY, participants BLOB NULL,
              decided_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3))""",
            """
            server (only_row TINYINT PRIMARY KEY, format INT NOT NULL, name VARCHAR(64) NOT NULL,
              id CHAR(36) NOT NULL, generation BIGINT NOT NULL)""");

    /**
     * The row of {@code _shardline.server}. Replicas inherit it, so a promoted replica is the same server.
     *
     * @param generation counts the changes of definitions and placements on this server
     */
    public record Identity(int format, String name, String id, long generation) {}

    private ShardlineSchema() {}

    /** The identity is written last, so a server that has one has all the rest. */
    static void create(Jdbc jdbc, String name, String id) throws SQLException {
        jdbc.execute("CREATE SCHEMA IF NOT EXISTS _shardline CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
        for (String table : TABLES) {
            jdbc.execute("CREATE TABLE IF NOT EXISTS _shardline." + table
                    + " ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin");
        }
        jdbc.execute("INSERT INTO _shardline.server VALUES (1, ?, ?, ?, 1)", FORMAT, name, id);
    }

    /** Empty for a server that Shardline has never used. */
    public static Optional<Identity> identity(Jdbc jdbc) throws SQLException {
        return jdbc
                .listIfExists(
                        "SELECT format, name, id, generation FROM _shardline.server",
                        row -> new Identity(row.getInt(1), row.getString(2), row.getString(3), row.getLong(4)))
                .stream()
                .findFirst();
    }

    /** Makes every proxy read this server again. */
    public static void advanceGeneration(Jdbc jdbc) throws SQLException {
        jdbc.execute("UPDATE _shardline.server SET generation = generation + 1");
    }
}
