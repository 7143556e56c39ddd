package io.shardline.routing.schema;

import io.shardline.routing.placement.Collation;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the servers hold.
 *
 * @param tables by logical database, then by logical table
 * @param collations by name: those of {@link Topology#keyCollations}
 * @param defaultCollations by logical database: what a new table gets when it names none
 * @param unusable by logical database and table: why it must not be served
 * @param completeIndexes by logical database: the names of the global indexes in which every row has its entry
 * @param objects by logical database
 * @param physicalNames by logical database, then by table or global index, where they are not those of the rules: one
 *     for each physical table that the rules give it, in order
 */
public record Catalog(
        Map<String, Map<String, TableSchema>> tables,
        Map<String, Collation> collations,
        Map<String, String> defaultCollations,
        Map<String, Map<String, String>> unusable,
        Map<String, Set<String>> completeIndexes,
        Map<String, DatabaseObjects> objects,
        Map<String, Map<String, List<String>>> physicalNames) {
    public static final Catalog EMPTY = new Catalog(Map.of(), Map.of(), Map.of(), Map.of(), Map.of());

    /** With tables only. */
    public Catalog(
            Map<String, Map<String, TableSchema>> tables,
            Map<String, Collation> collations,
            Map<String, String> defaultCollations,
            Map<String, Map<String, String>> unusable,
            Map<String, Set<String>> completeIndexes) {
        this(tables, collations, defaultCollations, unusable, completeIndexes, Map.of(), Map.of());
    }

    public Catalog {
        objects = Map.copyOf(objects);
        physicalNames = Map.copyOf(physicalNames);
        tables = Map.copyOf(tables);
        collations = Map.copyOf(collations);
        defaultCollations = Map.copyOf(defaultCollations);
        unusable = Map.copyOf(unusable);
        completeIndexes = Map.copyOf(completeIndexes);
    }
}
