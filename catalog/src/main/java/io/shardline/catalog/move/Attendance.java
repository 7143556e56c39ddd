package io.shardline.catalog.move;

import io.shardline.catalog.Jdbc;
import java.sql.SQLException;

/** {@code _shardline.move_proxies_v1}, on a move's home: what each proxy has done about the move. */
public final class Attendance {
    private static final String TABLE = "_shardline.move_proxies_v1";

    private Attendance() {}

    static void createTable(Jdbc jdbc) throws SQLException {
        MoveRows.createTable(jdbc, TABLE, """
                (id VARCHAR(64) PRIMARY KEY, generation BIGINT NOT NULL, revision BIGINT NOT NULL DEFAULT 0,
                 obstacle TEXT NULL, threads MEDIUMTEXT NULL,
                 asked BIGINT NOT NULL DEFAULT 0, granted BIGINT NOT NULL DEFAULT 0)""");
    }
}
