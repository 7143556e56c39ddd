package io.shardline.server.id;

import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.catalog.Jdbc;
import io.shardline.server.flavor.Flavor;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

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
        for (Map.Entry<String, List<PhysicalTable>> server : byServer.entrySet()) {
            try (Connection primary = primaries.connect(server.getKey())) {
                Flavor.of(primary).disableStatisticsCache(primary);
                for (PhysicalTable table : server.getValue()) {
                    StoredIds part = scan(primary, table, column);
                    found = new StoredIds(Math.max(found.highest, part.highest), found.empty && part.empty);
                }
            }
        }
        return found;
    }

    private static StoredIds scan(Connection primary, PhysicalTable table, IdColumn column) throws SQLException {
        String schema = table.shard().schema();
        String sql = "SELECT MAX(" + SqlText.quoteName(column.name()) + "), (SELECT AUTO_INCREMENT"
                + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?) FROM "
                + SqlText.quoteName(schema) + "." + SqlText.quoteName(table.name());
        return new Jdbc(primary)
                .list(
                        sql,
                        row -> {
                            BigDecimal stored = row.getBigDecimal(1);
                            BigDecimal counter = Objects.requireNonNullElse(row.getBigDecimal(2), BigDecimal.ONE);
                            BigDecimal highest = Objects.requireNonNullElse(stored, BigDecimal.ZERO)
                                    .max(counter.subtract(BigDecimal.ONE))
                                    .min(BigDecimal.valueOf(column.limit()));
                            return new StoredIds(highest.longValue(), stored == null);
                        },
                        schema,
                        table.name())
                .get(0);
    }
}
