package io.shardline.catalog;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.shardline.routing.schema.ConstraintNames;
import io.shardline.routing.schema.DatabaseObjects;
import io.shardline.routing.schema.Drift;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.schema.View;
import io.shardline.routing.view.ViewReader;
import io.shardline.routing.view.ViewSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Collects each database's views, routines and drift from the servers' last readings. */
final class Inventory {
    private static final int DIFFERENCES_SHOWN = 3;

    private Inventory() {}

    static Map<String, DatabaseObjects> of(Topology topology, Holdings holdings) {
        Map<View.Table, ViewSource> sources = new HashMap<>();
        for (LogicalDatabase database : topology.databases()) {
            Shard home = database.defaultShard();
            definitions(home, holdings).views().forEach((key, source) -> {
                if (key.schema().equals(home.schema()) && !database.isReserved(key.table())) {
                    sources.put(new View.Table(database.name(), key.table()), source);
                }
            });
        }
        Map<String, Map<String, View>> views = ViewReader.readAll(topology, sources);
        Map<String, DatabaseObjects> objects = new HashMap<>();
        for (LogicalDatabase database : topology.databases()) {
            List<Routine> routines = routines(database.defaultShard(), holdings);
            Set<Routine> everywhere = new HashSet<>(routines);
            database.shards().forEach(shard -> everywhere.retainAll(new HashSet<>(routines(shard, holdings))));
            Map<String, Drift> drift = new TreeMap<>();
            database.tables().stream()
                    .filter(table -> !table.isUnsharded())
                    .forEach(table -> drift(table, holdings).ifPresent(found -> drift.put(table.name(), found)));
            objects.put(
                    database.name(),
                    new DatabaseObjects(
                            views.getOrDefault(database.name(), Map.of()),
                            routines,
                            everywhere.stream()
                                    .filter(routine -> routine.kind() == Routine.Kind.FUNCTION)
                                    .map(routine -> routine.name().toLowerCase(Locale.ROOT))
                                    .collect(Collectors.toSet()),
                            sequences(database.defaultShard(), holdings),
                            triggers(database, holdings),
                            drift,
                            markedNames(database, holdings),
                            Builds.abandoned(database, holdings)));
        }
        return objects;
    }

    private static Map<PhysicalTable, Map<ConstraintNames.Marked, String>> markedNames(
            LogicalDatabase database, Holdings holdings) {
        Map<PhysicalTable, Map<ConstraintNames.Marked, String>> marked = new HashMap<>();
        for (LogicalTable table : database.tables()) {
            for (PhysicalTable part : table.definedTables()) {
                Map<ConstraintNames.Marked, String> names = holdings.markedNames(holdings.locate(part));
                if (!names.isEmpty()) {
                    marked.put(part, names);
                }
            }
        }
        return marked;
    }

    private static Set<String> sequences(Shard shard, Holdings holdings) {
        ServerState state = holdings.stateOf(shard);
        SchemaListing listing = state == null ? null : state.schemas().get(shard.schema());
        return listing == null ? Set.of() : listing.sequences();
    }

    private static Map<String, Set<Routine>> triggers(LogicalDatabase database, Holdings holdings) {
        Map<String, Set<Routine>> triggers = new HashMap<>();
        for (Shard shard : database.shards()) {
            definitions(shard, holdings).triggers().forEach((key, trigger) -> {
                if (key.schema().equals(shard.schema())) {
                    triggers.computeIfAbsent(shard.logicalName(key.table()), table -> new HashSet<>())
                            .add(trigger);
                }
            });
        }
        return triggers;
    }

    private static Definitions definitions(Shard shard, Holdings holdings) {
        ServerState state = holdings.stateOf(shard);
        return state == null ? Definitions.NONE : state.definitions();
    }

    private static List<Routine> routines(Shard shard, Holdings holdings) {
        return definitions(shard, holdings).routines().getOrDefault(shard.schema(), List.of());
    }

    private static Optional<Drift> drift(LogicalTable table, Holdings holdings) {
        Map<List<String>, Set<String>> shardsByOutline = new LinkedHashMap<>();
        for (PhysicalTable physical : table.definedTables()) {
            holdings.outline(physical)
                    .ifPresent(outline -> shardsByOutline
                            .computeIfAbsent(outline, first -> new LinkedHashSet<>())
                            .add(physical.shard().name()));
        }
        List<String> first = shardsByOutline.keySet().stream().findFirst().orElse(List.of());
        List<Drift.Difference> differences = shardsByOutline.entrySet().stream()
                .skip(1)
                .map(group -> new Drift.Difference(List.copyOf(group.getValue()), describe(first, group.getKey())))
                .toList();
        ServerState state = holdings.stateOf(table.physicalTables().get(0).shard());
        Optional<ChangeRecord> change = Stream.ofNullable(state)
                .flatMap(read -> read.changes().stream())
                .filter(record -> record.table().equals(new TableName(table.database(), table.name())))
                .findFirst();
        boolean running = change.filter(ChangeRecord::running).isPresent();
        String unfinished = running ? null : change.map(ChangeRecord::statement).orElse(null);
        return differences.isEmpty() && unfinished == null
                ? Optional.empty()
                : Optional.of(new Drift(table.name(), differences, unfinished, running));
    }

    private static String describe(List<String> first, List<String> other) {
        if (first.isEmpty() || other.isEmpty()) {
            return other.isEmpty() ? "it is missing" : "it still exists";
        }
        Multiset<String> expected = LinkedHashMultiset.create(first);
        Multiset<String> found = LinkedHashMultiset.create(other);
        String lines = Stream.concat(
                        Multisets.difference(expected, found).stream()
                                .limit(DIFFERENCES_SHOWN)
                                .map(line -> "lacks " + line),
                        Multisets.difference(found, expected).stream()
                                .limit(DIFFERENCES_SHOWN)
                                .map(line -> "has " + line))
                .collect(Collectors.joining(", "));
        return "it " + (lines.isEmpty() ? "has its columns in another order" : lines);
    }
}
