package io.shardline.catalog.move;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.flavor.Flavor;
import io.shardline.routing.schema.PhysicalTable;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;

/** What {@code information_schema.TABLES} says of a table at this moment. */
public final class TableStatistics {
    private TableStatistics() {}

    /** The value of an expression that is never NULL; zero for a table that is not there. */
    public static BigDecimal read(Connections connections, PhysicalTable table, String expression) throws SQLException {
        try (Connection connection = connections.to(table.shard().server())) {
            Flavor.of(connection).disableStatisticsCache(connection);
            return new Jdbc(connection)
                            .list(
                                    "SELECT " + expression
                                            + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                                    row -> row.getBigDecimal(1),
                                    table.shard().schema(),
                                    table.name())
                            .stream()
                            .findFirst()
                            .orElse(BigDecimal.ZERO);
        }
    }
}
