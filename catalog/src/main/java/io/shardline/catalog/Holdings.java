package io.shardline.catalog;

import com.google.common.collect.Maps;
import io.shardline.routing.schema.ConstraintNames;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the servers' last readings say lies where, whatever the rules are. */
final class Holdings {
    private final Map<String, ServerState> statesById = new HashMap<>();
    private final Map<String, String> idsByName = new HashMap<>();
    private final Map<TableName, List<PlacementRecord>> records = new LinkedHashMap<>();
    private final Map<Location, TableName> owners = new HashMap<>();
    private final Map<TableName, Map<IndexRecord, Set<String>>> indexCopies = new HashMap<>();
    private final List<PlacementRecord> obsolete = new ArrayList<>();
    private final Map<TableName, TablePlacement> dropped = new HashMap<>();
    private final Set<TableName> moving = new HashSet<>();
    private final Set<TableName> fenced = new HashSet<>();

    /** For a table that is not there, another that is taken for it. */
    private final Map<Location, Location> standIns = new HashMap<>();

    Holdings(Servers servers) {
        this(servers, Map.of());
    }

    /** @param assumed tables that count as recorded so, each with an existing table of its definition */
    Holdings(Servers servers, Map<RecordedTable, Location> assumed) {
        servers.states().forEach(state -> statesById.put(state.id(), state));
        for (Link link : servers.ruled()) {
            ServerState state = link.state();
            if (state != null) {
                idsByName.put(link.server(), state.id());
            }
        }
        servers.states()
                .forEach(state ->
                        state.relocations().forEach(move -> move.plan().tables().forEach(this::lookBehindFence)));
        servers.states().forEach(state -> state.records().forEach(this::add));
        for (ServerState state : servers.states()) {
            for (IndexRecord index : state.indexes()) {
                indexCopies
                        .computeIfAbsent(index.table(), table -> new LinkedHashMap<>())
                        .computeIfAbsent(index, first -> new HashSet<>())
                        .add(state.id());
            }
        }
        assumed.forEach(this::assume);
    }

    /** A cutover may yet undo itself, so a fenced table is not a dropped one. */
    private void lookBehindFence(RelocationPlan.Table table) {
        moving.add(table.name());
        table.fence().filter(rename -> isListed(rename.to())).forEach(rename -> {
            fenced.add(table.name());
            standIns.put(rename.from(), rename.to());
        });
    }

    private void assume(RecordedTable table, Location model) {
        TablePlacement placement = table.placement();
        Location existing = resolve(model);
        table.locations().filter(location -> !exists(location)).forEach(location -> standIns.put(location, existing));
        records.put(
                placement.name(),
                placement.serverIds().stream()
                        .map(id -> new PlacementRecord(id, placement, PlacementRecord.Fence.NONE))
                        .toList());
        placement.locations().forEach(location -> owners.put(location, placement.name()));
        indexCopies.put(placement.name(), Maps.toMap(table.indexes(), index -> placement.serverIds()));
    }

    private void add(PlacementRecord record) {
        TablePlacement placement = record.placement();
        if (placement.isDropped()) {
            dropped.putIfAbsent(placement.name(), placement);
            return;
        }
        if (placement.locations().stream().allMatch(location -> isKnown(location) && !exists(location))) {
            obsolete.add(record);
            dropped.put(placement.name(), placement);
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
        return isListed(resolve(location));
    }

    private Location resolve(Location location) {
        return standIns.isEmpty() || isListed(location) ? location : standIns.getOrDefault(location, location);
    }

    private boolean isListed(Location location) {
        ServerState state = statesById.get(location.serverId());
        return state != null && state.tablesIn(location.schema()).contains(location.table());
    }

    Optional<TableSchema> definition(Location location) {
        return read(location, Definitions::tables);
    }

    Optional<List<String>> outline(PhysicalTable table) {
        return outline(locate(table));
    }

    /** Empty for a server that has never been read, and for a table whose definition could not be. */
    Optional<List<String>> outline(Location location) {
        return isKnown(location) && !exists(location) ? Optional.of(List.of()) : read(location, Definitions::outlines);
    }

    Map<ConstraintNames.Marked, String> markedNames(Location location) {
        return read(location, Definitions::markedNames).orElse(Map.of());
    }

    boolean hasTriggers(Location location) {
        return read(location, definitions -> definitions.triggers().asMap()).isPresent();
    }

    private <T> Optional<T> read(Location wanted, Function<Definitions, Map<Definitions.Key, T>> part) {
        Location location = resolve(wanted);
        return Optional.ofNullable(statesById.get(location.serverId()))
                .map(state ->
                        part.apply(state.definitions()).get(new Definitions.Key(location.schema(), location.table())));
    }

    /** Whether resharding has begun on a table, and its new placement is not recorded everywhere. */
    boolean isMoving(TableName name) {
        return moving.contains(name);
    }

    /** Whether its cutover is under way, in which its tables and records may disagree. */
    boolean isFenced(TableName name) {
        return fenced.contains(name);
    }

    /** The placements that give a table's physical tables their names: a dropped table keeps them for its successor. */
    Stream<TablePlacement> naming(TableName name) {
        return records.containsKey(name)
                ? recordsOf(name).stream().map(PlacementRecord::placement)
                : Stream.ofNullable(dropped.get(name));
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

    Optional<TableName> owner(Location location) {
        return Optional.ofNullable(owners.get(location));
    }

    /** The logical table that is recorded there, if it is another than this one. */
    Optional<TableName> otherOwner(Location location, TableName name) {
        return owner(location).filter(owner -> !owner.equals(name));
    }
}
