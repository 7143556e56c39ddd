package io.shardline.catalog;

import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/**
 * {@code _shardline.readers}: the generation of this server that each proxy's snapshot reflects. A row counts while
 * its proxy's connection holds the user lock of that name, so a dead proxy drops out at once, and a frozen one is
 * waited for.
 */
final class Readers {
    private Readers() {}

    /** Comes before the first read of the placements: a fence is then either seen, or waits for this reader. */
    static String register(Jdbc jdbc) throws SQLException {
        String id = "shardline:reader:" + UUID.randomUUID();
        jdbc.execute("DO GET_LOCK(?, 0)", id);
        for (String gone :
                jdbc.list("SELECT id FROM _shardline.readers WHERE IS_FREE_LOCK(id)", row -> row.getString(1))) {
            jdbc.execute("DELETE FROM _shardline.readers WHERE id = ?", gone);
        }
        acknowledge(jdbc, id, 0);
        return id;
    }

    static void acknowledge(Jdbc jdbc, String id, long generation) throws SQLException {
        jdbc.execute("REPLACE INTO _shardline.readers (id, generation) VALUES (?, ?)", id, generation);
    }

    /** The live readers that have yet to acknowledge the present generation. */
    static List<String> lagging(Jdbc jdbc) throws SQLException {
        return jdbc.list(
                "SELECT r.id FROM _shardline.readers r JOIN _shardline.server s"
                        + " WHERE r.generation < s.generation AND NOT IS_FREE_LOCK(r.id)",
                row -> row.getString(1));
    }
}
