package io.shardline.catalog;

import java.sql.SQLException;
import java.util.List;

/**
 * A global index in which every row has its entry: a row of {@code _shardline.indexes}, on each of the table's servers.
 *
 * @param name of its entry tables, which is a digest of their columns and placement
 */
record IndexRecord(TableName table, String name, boolean unique, List<String> columns, List<Location> locations) {
    static List<IndexRecord> readAll(Jdbc jdbc) throws SQLException {
        return jdbc.list(
                "SELECT database_name, table_name, name, is_unique, column_names, locations FROM _shardline.indexes ORDER BY database_name, name",
                row -> new IndexRecord(
                        new TableName(row.getString(1), row.getString(2)),
                        row.getString(3),
                        row.getBoolean(4),
                        Location.decodeFields(row.getString(5)),
                        Location.decodeAll(row.getString(6))));
    }

    /** With entry tables of this name. */
    IndexRecord named(String entryTables) {
        return new IndexRecord(
                table,
                name,
                unique,
                columns,
                locations.stream().map(location -> location.named(entryTables)).toList());
    }

    void write(Jdbc jdbc) throws SQLException {
        jdbc.execute(
                "REPLACE INTO _shardline.indexes (database_name, table_name, name, is_unique, column_names, locations) VALUES (?, ?, ?, ?, ?, ?)",
                table.database(),
                table.table(),
                name,
                unique,
                Location.encodeFields(columns),
                Location.encodeAll(locations));
    }

    static void deleteAll(Jdbc jdbc, TableName table) throws SQLException {
        jdbc.execute(
                "DELETE FROM _shardline.indexes WHERE database_name = ? AND table_name = ?",
                table.database(),
                table.table());
    }

    void delete(Jdbc jdbc) throws SQLException {
        jdbc.execute("DELETE FROM _shardline.indexes WHERE database_name = ? AND name = ?", table.database(), name);
    }

    @Override
    public String toString() {
        return "global index on (" + String.join(", ", columns) + ")";
    }
}
