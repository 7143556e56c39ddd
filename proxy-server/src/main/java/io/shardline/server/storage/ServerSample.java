package io.shardline.server.storage;

import io.shardline.catalog.Jdbc;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one primary said of its size.
 *
 * @param schemas the tables of its shards, by schema and name
 * @param fileSystem that of its data directory, if it tells
 */
record ServerSample(
        Map<String, Map<String, Size>> schemas,
        long binaryLogBytes,
        @Nullable FileSystem fileSystem) {
    record FileSystem(long usedBytes, long freeBytes) {}

    /** No privilege, no binary log, and no DISKS plugin. */
    private static final Set<Integer> CANNOT_TELL = Set.of(1227, 1381, 1109);

    private static final String DATA_DISK = """
            SELECT Used * 1024, Available * 1024 FROM information_schema.DISKS
            WHERE INSTR(BINARY @@datadir, CONCAT(TRIM(TRAILING '/' FROM Path), '/')) = 1
            ORDER BY CHAR_LENGTH(Path) DESC LIMIT 1""";

    /** Reads statistics only, never a table's rows. */
    static ServerSample read(Jdbc jdbc, List<String> names) throws SQLException {
        boolean mariaDb = jdbc.version().mariaDb();
        if (!mariaDb) {
            // MySQL would otherwise answer from a cache that is up to a day old.
            jdbc.execute("SET SESSION information_schema_stats_expiry = 0");
        }
        Map<String, Map<String, Size>> schemas = new HashMap<>();
        for (String schema : names) {
            Map<String, Size> tables = new HashMap<>();
            jdbc.list(
                            "SELECT table_name, table_rows, data_length + index_length FROM information_schema.tables"
                                    + " WHERE table_schema = ? AND data_length IS NOT NULL",
                            row -> Map.entry(row.getString(1), new Size(row.getLong(2), row.getLong(3))),
                            schema)
                    .forEach(table -> tables.put(table.getKey(), table.getValue()));
            schemas.put(schema, tables);
        }
        List<Long> logs = ifItTells(jdbc, "SHOW BINARY LOGS", row -> row.getLong(2));
        List<FileSystem> disks =
                mariaDb ? ifItTells(jdbc, DATA_DISK, row -> new FileSystem(row.getLong(1), row.getLong(2))) : List.of();
        return new ServerSample(
                schemas, logs.stream().mapToLong(Long::longValue).sum(), disks.isEmpty() ? null : disks.get(0));
    }

    private static <T> List<T> ifItTells(Jdbc jdbc, String query, Jdbc.RowReader<T> reader) throws SQLException {
        try {
            return jdbc.list(query, reader);
        } catch (SQLException e) {
            if (CANNOT_TELL.contains(e.getErrorCode())) {
                return List.of();
            }
            throw e;
        }
    }

    /** Null if the schema was not sampled. */
    @Nullable
    Size ofSchema(String schema) {
        Map<String, Size> tables = schemas.get(schema);
        return tables == null ? null : tables.values().stream().reduce(Size.NONE, Size::plus);
    }

    long tableAndLogBytes() {
        return binaryLogBytes
                + schemas.values().stream()
                        .flatMap(tables -> tables.values().stream())
                        .mapToLong(Size::bytes)
                        .sum();
    }
}
