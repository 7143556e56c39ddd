package io.shardline.server.storage;

import io.shardline.catalog.Jdbc;
import io.shardline.protocol.ErrorCode;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one primary said of its size.
 *
 * @param schemas the tables of its shards, by schema and name
 * @param binaryLogBytes 0 if it keeps no log, or if the account may not ask
 */
record ServerSample(Map<String, Map<String, Size>> schemas, long binaryLogBytes) {

    private static final int NO_BINARY_LOG = 1381;

    /** Reads statistics only, never a table's rows. */
    static ServerSample read(Jdbc jdbc, List<String> names) throws SQLException {
        if (!jdbc.version().mariaDb()) {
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
        return new ServerSample(schemas, binaryLogBytes(jdbc));
    }

    private static long binaryLogBytes(Jdbc jdbc) throws SQLException {
        try {
            return jdbc.list("SHOW BINARY LOGS", row -> row.getLong(2)).stream()
                    .mapToLong(Long::longValue)
                    .sum();
        } catch (SQLException e) {
            if (e.getErrorCode() == ErrorCode.PRIVILEGE_NEEDED.code() || e.getErrorCode() == NO_BINARY_LOG) {
                return 0;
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
