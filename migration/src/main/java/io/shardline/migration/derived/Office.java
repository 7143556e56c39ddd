package io.shardline.migration.derived;

import io.shardline.catalog.Jdbc;
import io.shardline.catalog.derived.Status;
import io.shardline.catalog.derived.StatusBook;
import io.shardline.config.DatabaseRule;
import io.shardline.migration.table.ServerPools;
import io.shardline.routing.schema.DerivedTable;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the elected maintainer of one database works with. Its monitor is held while requests are handed out.
 *
 * @param server the one that has the seat
 */
record Office(Home home, String database, String server, ServerPools servers, Seat seat, Map<String, Keeper> keepers) {
    Topology topology() {
        return home.topology().get();
    }

    Collection<DerivedTable> tables() {
        return topology().derivedTables().stream()
                .filter(table -> table.database().equals(database))
                .toList();
    }

    /** Null if the table is not derived. */
    @Nullable
    Status statusOf(LogicalTable table) throws SQLException {
        DatabaseRule owner = topology().rules().databases().get(table.database());
        if (owner == null || !owner.derived().containsKey(table.name())) {
            return null;
        }
        Keeper keeper = keeperOf(table);
        return keeper != null
                ? keeper.status()
                : servers.with(StatusBook.serverOf(owner), server -> StatusBook.read(new Jdbc(server), owner.name()))
                        .getOrDefault(table.name(), Status.NONE);
    }

    /** Null unless it is a derived table of this database. */
    @Nullable
    Keeper keeperOf(LogicalTable table) {
        return table.database().equals(database) ? keepers.get(table.name()) : null;
    }
}
