package io.shardline.routing.schema;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a logical database has besides its tables' definitions.
 *
 * @param functionsEverywhere in lower case: the functions of which every shard has the same copy
 * @param drift by table, like {@code triggers}
 * @param abandoned by derived table whose rule has been removed: the physical tables of its builds
 */
public record DatabaseObjects(
        Map<String, View> views,
        List<Routine> routines,
        Set<String> functionsEverywhere,
        Set<String> sequences,
        Map<String, Set<Routine>> triggers,
        Map<String, Drift> drift,
        Map<PhysicalTable, Map<ConstraintNames.Marked, String>> markedNames,
        Map<String, List<PhysicalTable>> abandoned) {
    public static final DatabaseObjects NONE =
            new DatabaseObjects(Map.of(), List.of(), Set.of(), Set.of(), Map.of(), Map.of(), Map.of(), Map.of());
}
