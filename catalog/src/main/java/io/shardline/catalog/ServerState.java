package io.shardline.catalog;

import com.google.common.collect.Sets;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a server.
 *
 * @param identity of generation 0 for a blank server: the one that it is given if the rules are accepted
 * @param relocations those that are under way
 */
record ServerState(
        ShardlineSchema.Identity identity,
        ServerSettings settings,
        ServerZones zones,
        List<PlacementRecord> records,
        List<IndexRecord> indexes,
        Map<String, SchemaListing> schemas,
        Definitions definitions,
        List<ChangeRecord> changes,
        List<RelocationRecord> relocations) {

    /** Reads these schemas, and those in which the server's records place tables. */
    static ServerState read(
            Jdbc jdbc,
            ShardlineSchema.Identity identity,
            Set<String> shardSchemas,
            @Nullable ServerState earlier,
            Depth depth,
            OwnChanges own)
            throws SQLException {
        if (depth instanceof Depth.Tables only && earlier != null) {
            Set<Definitions.Key> named = Sets.union(only.on(identity.name()), own.tables());
            if (earlier.lacksOnly(own, identity, shardSchemas) && earlier.canReadAlone(named)) {
                return earlier.reread(jdbc, identity, named, own);
            }
        }
        // Read first: a move leaves this state only after it has changed all the rest.
        List<RelocationRecord> relocations = RelocationRecord.inState(jdbc, RelocationRecord.State.PLANNED);
        List<PlacementRecord> records =
                identity.generation() == 0 ? List.of() : PlacementRecord.readAll(jdbc, identity.id());
        List<IndexRecord> indexes = identity.generation() == 0 ? List.of() : IndexRecord.readAll(jdbc);
        Set<String> names = new HashSet<>(shardSchemas);
        records.stream()
                .flatMap(record -> record.placement().locations().stream())
                .filter(location -> location.serverId().equals(identity.id()))
                .forEach(location -> names.add(location.schema()));
        Map<String, SchemaListing> schemas = SchemaListing.readAll(jdbc, names);
        Definitions definitions = earlier == null ? Definitions.NONE : earlier.definitions;
        if (earlier == null
                || depth == Depth.Whole.EVERYTHING
                || !earlier.identity.equals(identity)
                || !earlier.schemas.equals(schemas)
                || !earlier.isComplete()) {
            definitions = Definitions.read(jdbc, schemas, definitions);
        }
        ServerSettings settings = ServerSettings.read(jdbc);
        return new ServerState(
                identity,
                settings,
                ServerZones.read(jdbc, earlier != null && earlier.settings.equals(settings) ? earlier.zones : null),
                records,
                indexes,
                schemas,
                definitions,
                ChangeRecord.readAll(jdbc),
                relocations);
    }

    /** Looks for the named tables again, and reads the definitions of those that have come, gone or been changed. */
    private ServerState reread(Jdbc jdbc, ShardlineSchema.Identity now, Set<Definitions.Key> named, OwnChanges own)
            throws SQLException {
        // A fence expires without a new generation.
        boolean sameRecords =
                !own.records() && records.stream().allMatch(record -> record.fence() == PlacementRecord.Fence.NONE);
        Map<String, SchemaListing> listings = SchemaListing.reread(jdbc, schemas, named);
        Set<Definitions.Key> changed = Sets.filter(
                named, key -> own.tables().contains(key) || !Objects.equals(kind(key, listings), kind(key, schemas)));
        return new ServerState(
                now,
                settings,
                zones,
                sameRecords ? records : PlacementRecord.readAll(jdbc, id()),
                indexes,
                listings,
                definitions.reread(jdbc, listings, Set.copyOf(changed)),
                ChangeRecord.readAll(jdbc),
                relocations);
    }

    private boolean lacksOnly(OwnChanges own, ShardlineSchema.Identity now, Set<String> schemaNames) {
        return !isBlank()
                && now.id().equals(id())
                && now.generation() == identity.generation() + own.advances()
                && schemas.keySet().containsAll(schemaNames)
                && isComplete();
    }

    /** Triggers come and go with their table, and a server that folds names lists a table under another. */
    private boolean canReadAlone(Set<Definitions.Key> tables) {
        return tables.stream()
                .noneMatch(key -> definitions.triggers().containsKey(key)
                        || (settings.foldsTableNames()
                                && !key.table().equals(key.table().toLowerCase(Locale.ROOT))));
    }

    /** Whether it is listed as a view; null if it is not listed. */
    private static @Nullable Boolean kind(Definitions.Key key, Map<String, SchemaListing> schemas) {
        SchemaListing listing = schemas.get(key.schema());
        return listing == null ? null : listing.viewsByName().get(key.table());
    }

    private boolean isComplete() {
        return definitions.tables().size()
                == schemas.values().stream()
                        .mapToInt(schema -> schema.viewsByName().size())
                        .sum();
    }

    String id() {
        return identity.id();
    }

    boolean isBlank() {
        return identity.generation() == 0;
    }

    Set<String> tablesIn(String schema) {
        SchemaListing listing = schemas.get(schema);
        return listing == null ? Set.of() : listing.viewsByName().keySet();
    }
}
