package io.shardline.server.catalog;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One reading of a server.
 *
 * @param identity of generation 0 for a blank server: the one that it is given if the rules are accepted
 */
record ServerState(
        ShardlineSchema.Identity identity,
        ServerSettings settings,
        List<PlacementRecord> records,
        List<IndexRecord> indexes,
        Map<String, SchemaListing> schemas,
        Definitions definitions,
        List<ChangeRecord> changes) {

    /**
     * Reads these schemas, and those in which the server's records place tables.
     *
     * @param trustEarlier whether unchanged names and generation may stand for unchanged definitions
     */
    static ServerState read(
            Jdbc jdbc,
            ShardlineSchema.Identity identity,
            Set<String> shardSchemas,
            @Nullable ServerState earlier,
            boolean trustEarlier)
            throws SQLException {
        List<PlacementRecord> records =
                identity.generation() == 0 ? List.of() : PlacementRecord.readAll(jdbc, identity.id());
        List<IndexRecord> indexes = identity.generation() == 0 ? List.of() : IndexRecord.readAll(jdbc);
        Set<String> names = new TreeSet<>(shardSchemas);
        records.stream()
                .flatMap(record -> record.placement().locations().stream())
                .filter(location -> location.serverId().equals(identity.id()))
                .forEach(location -> names.add(location.schema()));
        Map<String, SchemaListing> schemas = SchemaListing.readAll(jdbc, names);
        Definitions definitions = earlier == null ? Definitions.NONE : earlier.definitions;
        if (earlier == null
                || !trustEarlier
                || !earlier.identity.equals(identity)
                || !earlier.schemas.equals(schemas)
                || !earlier.isComplete()) {
            definitions = Definitions.read(jdbc, schemas, definitions);
        }
        return new ServerState(
                identity,
                ServerSettings.read(jdbc),
                records,
                indexes,
                schemas,
                definitions,
                ChangeRecord.readAll(jdbc));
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
