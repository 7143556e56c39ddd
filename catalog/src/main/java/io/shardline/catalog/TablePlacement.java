package io.shardline.catalog;

import io.shardline.config.Slice;
import io.shardline.config.TableRule;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Slices;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that decides where a logical table's rows lie.
 *
 * @param function {@code unsharded}, {@code broadcast}, or the fingerprint of a sharded table
 * @param locations in the order of the function's indexes
 */
record TablePlacement(TableName name, String function, List<Location> locations) {
    static final String UNSHARDED = "unsharded";
    static final String BROADCAST = "broadcast";
    private static final String SHARDED = "sharded";

    /** Starts the function of a dropped table, whose record is kept for the names that resharding gave it. */
    private static final String DROPPED = "dropped ";

    private static final int LONGEST_SHOWN = 100;
    private static final Map<String, String> PART_NAMES = Map.of(
            "tables",
            "physical tables' shards",
            "columns",
            "key",
            "key-columns",
            "number of key columns",
            "types",
            "key's type",
            "within-shard",
            "table function",
            "hot-keys",
            "hot keys",
            "names",
            "table names");

    /** What the rules say of a table that exists. */
    static TablePlacement of(LogicalTable table, List<Location> locations) {
        Placement placement = table.placement();
        return new TablePlacement(
                TableName.of(table),
                placement != null ? placement.fingerprint() : table.isBroadcast() ? BROADCAST : UNSHARDED,
                // The order in which a database lists its shards means nothing to a broadcast table.
                table.isBroadcast()
                        ? locations.stream()
                                .sorted(Comparator.comparing(Location::encode))
                                .toList()
                        : locations);
    }

    boolean isUnsharded() {
        return function.equals(UNSHARDED);
    }

    boolean isSplit() {
        return function.contains(" split=");
    }

    /** Without the tables that come and go, if it is split by date. */
    TablePlacement undated() {
        return isSplit()
                ? new TablePlacement(
                        name,
                        function,
                        locations.stream()
                                .filter(part -> Slice.isUndated(part.table()))
                                .toList())
                : this;
    }

    boolean isDropped() {
        return function.startsWith(DROPPED);
    }

    TablePlacement dropped() {
        return new TablePlacement(name, DROPPED + function, locations);
    }

    /** The recorded name of each of a table's physical tables, or of its undated ones; empty if its rule lays out other tables than these. */
    Optional<List<String>> namesFor(LogicalDatabase database, LogicalTable table) {
        Slices slices = table.slices();
        List<PhysicalTable> parts = slices == null ? table.physicalTables() : slices.tables(Slice.Fixed.UNDATED);
        List<Location> own = undated().locations;
        if (table.isBroadcast() && kind().equals(BROADCAST)) {
            return Optional.of(parts.stream()
                    .map(copy -> locations.stream()
                            .filter(location -> location.isIn(copy.shard()))
                            .map(Location::table)
                            .findFirst()
                            .orElse(table.name()))
                    .toList());
        }
        boolean sameKind = table.rule() instanceof TableRule.Sharded rule
                ? kind().equals(SHARDED)
                        && isSplit() == (slices != null)
                        && Placement.namesPart(function)
                                .equals(Placement.namesPart(database.rule().layout(rule.layout())))
                : table.isUnsharded() && kind().equals(UNSHARDED);
        boolean samePlaces = parts.size() == own.size()
                && IntStream.range(0, parts.size())
                        .allMatch(index -> own.get(index).isIn(parts.get(index).shard()));
        return sameKind && samePlaces
                ? Optional.of(own.stream().map(Location::table).toList())
                : Optional.empty();
    }

    Set<String> serverIds() {
        return locations.stream().map(Location::serverId).collect(Collectors.toCollection(TreeSet::new));
    }

    /** For the operator: how the rules' placement differs from this recorded one. */
    String describeChangeTo(TablePlacement wanted) {
        if (!function.equals(wanted.function)) {
            return describeFunctionChangeTo(wanted);
        }
        Optional<Location> lost = firstNotIn(wanted);
        Optional<Location> added = wanted.firstNotIn(this);
        if (lost.isPresent() && added.isPresent()) {
            boolean sameName = lost.get().toString().equals(added.get().toString());
            return "it is recorded in " + lost.get() + ", but the rules look "
                    + (sameName ? "on another server that has been given that name" : "in " + added.get());
        }
        return added.map(copy -> "the rules add a copy in " + copy)
                .or(() -> lost.map(copy -> "the rules abandon its copy in " + copy))
                .orElse("the rules exchange its shards' schemas");
    }

    private Optional<Location> firstNotIn(TablePlacement other) {
        Set<Location> others = Set.copyOf(other.locations);
        return locations.stream().filter(location -> !others.contains(location)).findFirst();
    }

    private String kind() {
        String own = isDropped() ? function.substring(DROPPED.length()) : function;
        return own.equals(UNSHARDED) || own.equals(BROADCAST) ? own : SHARDED;
    }

    private String describeFunctionChangeTo(TablePlacement wanted) {
        if (!kind().equals(wanted.kind())) {
            return "it is recorded as " + kind() + ", but the rules make it " + wanted.kind();
        }
        Map<String, String> old = parts();
        Map<String, String> now = wanted.parts();
        return Stream.concat(old.keySet().stream(), now.keySet().stream())
                .distinct()
                .filter(part -> !Objects.equals(old.get(part), now.get(part)))
                .map(part -> "its " + PART_NAMES.getOrDefault(part, part) + " from " + shown(old.get(part)) + " to "
                        + shown(now.get(part)))
                .collect(Collectors.joining(", and ", "the rules change ", ""));
    }

    /** A fingerprint is its format, its function, and then {@code name=value} pairs. */
    private Map<String, String> parts() {
        List<String> words = List.of(function.split(" ", -1));
        Map<String, String> parts = new LinkedHashMap<>();
        for (int index = 0; index < words.size(); index++) {
            String[] pair = words.get(index).split("=", 2);
            if (index < 2) {
                parts.put(index == 0 ? "placement format" : "function", words.get(index));
            } else {
                parts.put(pair[0], pair[pair.length - 1]);
            }
        }
        return parts;
    }

    private static String shown(@Nullable String value) {
        if (value == null) {
            return "none";
        }
        return value.length() > LONGEST_SHOWN ? value.substring(0, LONGEST_SHOWN) + "..." : value;
    }
}
