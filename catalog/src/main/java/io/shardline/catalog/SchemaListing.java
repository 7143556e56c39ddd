package io.shardline.catalog;

import com.google.common.collect.Maps;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The names in one schema, which are cheap to read and compare.
 *
 * @param viewsByName for each table, whether it is a view
 * @param programs a line for each routine and trigger, which changes when it does
 */
record SchemaListing(String collation, Map<String, Boolean> viewsByName, Set<String> sequences, Set<String> programs) {
    private static final String TABLES =
            "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_schema IN %s";
    private static final List<String> PROGRAMS = List.of(
            "SELECT routine_schema, CONCAT_WS(' ', routine_type, routine_name, last_altered) FROM information_schema.routines WHERE routine_schema IN ",
            "SELECT event_object_schema, CONCAT_WS(' ', 'TRIGGER', trigger_name, created) FROM information_schema.triggers WHERE event_object_schema IN ");

    /** Schemas that do not exist are left out. */
    static Map<String, SchemaListing> readAll(Jdbc jdbc, Set<String> schemas) throws SQLException {
        Map<String, SchemaListing> listings = new HashMap<>();
        if (schemas.isEmpty()) {
            return listings;
        }
        String among = Jdbc.placeholders(schemas.size());
        jdbc.forEach(
                "SELECT schema_name, default_collation_name FROM information_schema.schemata WHERE schema_name IN "
                        + among,
                row -> listings.put(
                        row.getString(1),
                        new SchemaListing(row.getString(2), new HashMap<>(), new HashSet<>(), new HashSet<>())),
                schemas.toArray());
        addTables(jdbc, Selection.allIn(schemas), listings);
        for (String programs : PROGRAMS) {
            jdbc.forEach(
                    programs + among,
                    row -> {
                        SchemaListing listing = listings.get(row.getString(1));
                        if (listing != null) {
                            listing.programs.add(row.getString(2));
                        }
                    },
                    schemas.toArray());
        }
        // MariaDB compares these names without regard to case, also where it keeps such schemas apart.
        listings.keySet().retainAll(schemas);
        return listings;
    }

    /** The earlier listings, in which these tables have been looked for again. */
    static Map<String, SchemaListing> reread(Jdbc jdbc, Map<String, SchemaListing> earlier, Set<Definitions.Key> tables)
            throws SQLException {
        Map<String, SchemaListing> listings = new HashMap<>(earlier);
        for (Selection selection : Selection.of(tables)) {
            selection
                    .schemas()
                    .forEach(schema ->
                            listings.computeIfPresent(schema, (same, listing) -> listing.without(selection.tables())));
            addTables(jdbc, selection, Maps.filterKeys(listings, selection.schemas()::contains));
        }
        return listings;
    }

    private SchemaListing without(Set<String> tables) {
        SchemaListing rest =
                new SchemaListing(collation, new HashMap<>(viewsByName), new HashSet<>(sequences), programs);
        rest.viewsByName.keySet().removeAll(tables);
        rest.sequences.removeAll(tables);
        return rest;
    }

    private static void addTables(Jdbc jdbc, Selection selection, Map<String, SchemaListing> listings)
            throws SQLException {
        selection.forEach(jdbc, TABLES, row -> {
            SchemaListing listing = listings.get(row.getString(1));
            if (listing != null) {
                listing.viewsByName.put(row.getString(2), row.getString(3).equals("VIEW"));
                if (row.getString(3).equals("SEQUENCE")) {
                    listing.sequences.add(row.getString(2));
                }
            }
        });
    }
}
