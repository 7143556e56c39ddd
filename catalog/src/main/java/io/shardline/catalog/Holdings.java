package io.shardline.catalog;

import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the servers' last readings say lies where, whatever the rules are. */
final class Holdings {
    private final Map<String, ServerState> statesById = new HashMap<>();
    private final Map<String, String> idsByName = new HashMap<>();
    private final Map<TableName, List<PlacementRecord>> records = new LinkedHashMap<>();
    private final Map<Location, TableName> owners = new HashMap<>();
    private final Map<TableName, Map<IndexRecord, Set<String>>> indexCopies = new HashMap<>();
    private final List<PlacementRecord> obsolete = new ArrayList<>();

    Holdings(Servers servers) {
        servers.states().forEach(state -> statesById.put(state.id(), state));
        for (Link link : servers.ruled()) {
            ServerState state = link.state();
            if (state != null) {
                idsByName.put(link.server(), state.id());
            }
        }
        servers.states().forEach(state -> state.records().forEach(this::add));
        for (ServerState state : servers.states()) {
            for (IndexRecord index : state.indexes()) {
                indexCopies
                        .computeIfAbsent(index.table(), table -> new LinkedHashMap<>())
                        .computeIfAbsent(index, first -> new HashSet<>())
                        .add(state.id());
            }
        }
    }

    private void add(PlacementRecord record) {
        TablePlacement placement = record.placement();
        if (placement.locations().stream()
                .allMatch(location -> statesById.containsKey(location.serverId()) && !exists(location))) {
            obsolete.add(record);
            return;
        }
        records.computeIfAbsent(placement.name(), name -> new ArrayList<>()).add(record);
        for (Location location : placement.locations()) {
            owners.put(location, placement.name());
            // A server that has never answered is taken to be the one that the others know by its name.
            idsByName.putIfAbsent(location.server(), location.serverId());
        }
    }

    Location locate(PhysicalTable table) {
        return locate(table.shard(), table.name());
    }

    Location locate(Shard shard, String table) {
        return new Location(shard.server(), idsByName.getOrDefault(shard.server(), ""), shard.schema(), table);
    }

    /** Null for a server that has never been read. */
    @Nullable
    ServerState stateOf(Shard shard) {
        return statesById.get(idsByName.get(shard.server()));
    }

    boolean isKnown(Location location) {
        return statesById.containsKey(location.serverId());
    }

    boolean exists(Location location) {
        ServerState state = statesById.get(location.serverId());
        return state != null && state.tablesIn(location.schema()).contains(location.table());
    }

    Optional<TableSchema> definition(Location location) {
        return Optional.ofNullable(statesById.get(location.serverId()))
                .map(state ->
                        state.definitions().tables().get(new Definitions.Key(location.schema(), location.table())));
    }

    /** Empty for a server that has never been read, and for a table whose definition could not be. */
    Optional<List<String>> outline(PhysicalTable table) {
        Location location = locate(table);
        return Optional.ofNullable(statesById.get(location.serverId()))
                .map(state -> exists(location)
                        ? state.definitions().outlines().get(new Definitions.Key(location.schema(), location.table()))
                        : List.<String>of());
    }

    /** The copies of each table's record, unless all its physical tables are known to be gone. */
    Map<TableName, List<PlacementRecord>> records() {
        return records;
    }

    List<PlacementRecord> recordsOf(TableName name) {
        return records.getOrDefault(name, List.of());
    }

    Set<IndexRecord> indexesOf(TableName table) {
        return indexCopies.getOrDefault(table, Map.of()).keySet();
    }

    Set<String> serversRecording(IndexRecord index) {
        return indexCopies.getOrDefault(index.table(), Map.of()).getOrDefault(index, Set.of());
    }

    /** False if one of its entry tables, or of the copies of its record, is known to be missing. */
    boolean isWhole(IndexRecord index, TablePlacement table) {
        return index.locations().stream().filter(this::isKnown).allMatch(this::exists)
                && table.locations().stream()
                        .filter(this::isKnown)
                        .map(Location::serverId)
                        .allMatch(serversRecording(index)::contains);
    }

    /** The records of dropped tables. */
    List<PlacementRecord> obsolete() {
        return obsolete;
    }

    /** The logical table that is recorded there, if it is another than this one. */
    Optional<TableName> otherOwner(Location location, TableName name) {
        return Optional.ofNullable(owners.get(location)).filter(owner -> !owner.equals(name));
    }
}
