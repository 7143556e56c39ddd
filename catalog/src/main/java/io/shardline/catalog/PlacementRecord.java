package io.shardline.catalog;

import java.sql.SQLException;
import java.util.List;

/** One server's copy of a table's placement: a row of {@code _shardline.placements}. */
record PlacementRecord(String serverId, TablePlacement placement, Fence fence) {
    /** While a fence stands no proxy serves the table, so that it stays empty until its layout has changed. */
    enum Fence {
        NONE,
        STANDING,
        /** The proxy that raised it has died. */
        EXPIRED
    }

    private static final int FENCE_SECONDS = 10;

    static List<PlacementRecord> readAll(Jdbc jdbc, String serverId) throws SQLException {
        return jdbc.list(
                "SELECT database_name, table_name, placement, locations,"
                        + " CASE WHEN fenced_until IS NULL THEN 'NONE' WHEN fenced_until > UTC_TIMESTAMP(3) THEN 'STANDING' ELSE 'EXPIRED' END"
                        + " FROM _shardline.placements ORDER BY database_name, table_name",
                row -> new PlacementRecord(
                        serverId,
                        new TablePlacement(
                                new TableName(row.getString(1), row.getString(2)),
                                row.getString(3),
                                Location.decodeAll(row.getString(4))),
                        Fence.valueOf(row.getString(5))));
    }

    static void write(Jdbc jdbc, TablePlacement placement, boolean fenced) throws SQLException {
        jdbc.execute(
                "REPLACE INTO _shardline.placements (database_name, table_name, placement, locations, fenced_until)"
                        + " VALUES (?, ?, ?, ?, IF(?, UTC_TIMESTAMP(3) + INTERVAL ? SECOND, NULL))",
                placement.name().database(),
                placement.name().table(),
                placement.function(),
                Location.encodeAll(placement.locations()),
                fenced,
                FENCE_SECONDS);
    }

    static void delete(Jdbc jdbc, TableName name) throws SQLException {
        jdbc.execute(
                "DELETE FROM _shardline.placements WHERE database_name = ? AND table_name = ?",
                name.database(),
                name.table());
    }
}
