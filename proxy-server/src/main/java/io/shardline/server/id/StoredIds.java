package io.shardline.server.id;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.PhysicalTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the physical tables say about the ids in use.
 *
 * @param highest the largest id that is stored, or that a table's own AUTO_INCREMENT counter has passed. The counter
 *     also remembers deleted and uncommitted rows, and an {@code AUTO_INCREMENT=n} option.
 */
record StoredIds(long highest, boolean empty) {

    static StoredIds scan(Primaries primaries, List<PhysicalTable> tables, IdColumn column) throws SQLException {
        Map<String, List<PhysicalTable>> byServer = tables.stream()
                .collect(Collectors.groupingBy(table -> table.shard().server()));
        StoredIds found = new StoredIds(0, true);
        boolean locked = false;
        for (Map.Entry<String, List<PhysicalTable>> server : byServer.entrySet()) {
            try (Connection primary = primaries.connect(server.getKey())) {
                Flavor.of(primary).disableStatisticsCache(primary);
                for (PhysicalTable table : server.getValue()) {
                    StoredIds part = locked ? null : readUnlessLocked(primary, table, column);
                    locked = part == null;
                    part = part == null ? read(primary, table, column, false) : part;
                    found = new StoredIds(Math.max(found.highest, part.highest), found.empty && part.empty);
                }
            }
        }
        return found;
    }

    /** The client that waits for the ids may hold the table by LOCK TABLES. Its counter can be read all the same. */
    private static @Nullable StoredIds readUnlessLocked(Connection primary, PhysicalTable table, IdColumn column)
            throws SQLException {
        try {
            return read(primary, table, column, true);
        } catch (SQLException e) {
            if (!Jdbc.isLockWait(e)) {
                throw e;
            }
            return null;
        }
    }

    private static StoredIds read(Connection primary, PhysicalTable table, IdColumn column, boolean rowsToo)
            throws SQLException {
        String schema = table.shard().schema();
        String ofCounter =
                "(SELECT AUTO_INCREMENT FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?)";
        // Each kind of server takes the other's way of not waiting for a comment.
        String sql = rowsToo
                ? "/*M! SET STATEMENT lock_wait_timeout = 0 FOR */ SELECT /*+ SET_VAR(lock_wait_timeout = 1) */ MAX("
                        + SqlText.quoteName(column.name()) + "), " + ofCounter + " FROM " + SqlText.quoteName(schema)
                        + "." + SqlText.quoteName(table.name())
                : "SELECT NULL, " + ofCounter;
        return new Jdbc(primary)
                .list(
                        sql,
                        row -> {
                            BigDecimal stored = row.getBigDecimal(1);
                            BigDecimal counter = Objects.requireNonNullElse(row.getBigDecimal(2), BigDecimal.ONE);
                            BigDecimal highest = Objects.requireNonNullElse(stored, BigDecimal.ZERO)
                                    .max(counter.subtract(BigDecimal.ONE))
                                    .min(BigDecimal.valueOf(column.limit()));
                            return new StoredIds(highest.longValue(), rowsToo ? stored == null : highest.signum() == 0);
                        },
                        schema,
                        table.name())
                .get(0);
    }
}
