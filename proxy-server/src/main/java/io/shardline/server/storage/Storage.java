package io.shardline.server.storage;

import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The latest samples, read through one topology. A server that is down keeps its last sample. */
public final class Storage {
    record Measured(ServerSample sample, Disk disk) {}

    private final Topology topology;
    private final Map<String, Measured> servers;

    Storage(Topology topology, Map<String, Measured> servers) {
        this.topology = topology;
        this.servers = servers;
    }

    public List<Disk> disks() {
        return topology.rules().servers().keySet().stream()
                .map(servers::get)
                .filter(Objects::nonNull)
                .map(Measured::disk)
                .toList();
    }

    /** All that its schema holds, tables that are being rebuilt included; null before the first sample. */
    public @Nullable Size of(Shard shard) {
        Measured server = servers.get(shard.server());
        return server == null ? null : server.sample().ofSchema(shard.schema());
    }

    public List<TableSpread> tables() {
        List<TableSpread> spreads = new ArrayList<>();
        for (LogicalDatabase database : topology.databases()) {
            for (LogicalTable table : database.visibleTables()) {
                List<TableSpread.Part> parts = new ArrayList<>();
                for (PhysicalTable physical : table.physicalTables()) {
                    Size size = of(physical);
                    if (size != null) {
                        parts.add(new TableSpread.Part(physical, size));
                    }
                }
                if (!parts.isEmpty()) {
                    spreads.add(new TableSpread(table, parts));
                }
            }
        }
        return spreads;
    }

    /** The sharded tables whose skew is known, the most skewed first. */
    public List<TableSpread> shardedTables() {
        return tables().stream()
                .filter(spread -> spread.table().isSharded() && spread.isComplete())
                .sorted(Comparator.comparingDouble(TableSpread::skew).reversed())
                .toList();
    }

    private @Nullable Size of(PhysicalTable table) {
        Measured server = servers.get(table.shard().server());
        return server == null
                ? null
                : server.sample()
                        .schemas()
                        .getOrDefault(table.shard().schema(), Map.of())
                        .get(table.name());
    }

    Topology topology() {
        return topology;
    }
}
