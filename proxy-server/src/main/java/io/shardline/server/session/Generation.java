package io.shardline.server.session;

import io.shardline.catalog.flavor.Flavor;
import io.shardline.config.Rules;
import io.shardline.config.Secret;
import io.shardline.config.Slice;
import io.shardline.routing.Router;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Slices;
import io.shardline.routing.schema.Topology;
import io.shardline.server.backend.ServerPools;
import io.shardline.server.control.ServerProfile;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One immutable snapshot of the rules and table definitions, with what is built from it. A statement runs under one.
 */
public record Generation(
        Topology topology,
        ServerProfile profile,
        Flavor flavor,
        Router router,
        Map<String, ServerPools> servers,
        @Nullable Secret maskSecret) {
    /** Each snapshot is built once, so identity tells them apart. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isSameAs(Generation other) {
        return this == other;
    }

    /** Whether both write the logical table behind this one in the same way. Index entries follow their table. */
    public boolean agreesWith(Generation other, PhysicalTable table) {
        String name = table.shard().database();
        LogicalDatabase here = topology.database(name);
        LogicalDatabase there = other.topology.database(name);
        return here != null
                && there != null
                && here.rule().equals(there.rule())
                && here.triggers().equals(there.triggers())
                && outline(here, table.logicalName()).equals(outline(there, table.logicalName()));
    }

    private static List<?> outline(LogicalDatabase database, String name) {
        if (database.isReserved(name)) {
            return List.of();
        }
        LogicalTable table = database.tableToDrop(name);
        // A row's place does not depend on which other periods exist.
        Slices slices = table.slices();
        return Arrays.asList(
                table.schema(),
                slices == null ? table.physicalTables() : slices.tables(Slice.Fixed.UNDATED),
                table.problem(),
                table.completeIndexes().stream().map(GlobalIndex::name).toList());
    }

    public Rules rules() {
        return topology.rules();
    }

    public ServerPools server(String name) {
        return Objects.requireNonNull(servers.get(name), name);
    }
}
