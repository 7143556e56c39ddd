package io.shardline.server.catalog;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * All that decides where a logical table's rows lie.
 *
 * @param function {@code unsharded}, {@code broadcast}, or the fingerprint of a sharded table
 * @param locations in the order of the function's indexes
 */
record TablePlacement(TableName name, String function, List<Location> locations) {
    static final String UNSHARDED = "unsharded";
    static final String BROADCAST = "broadcast";

    private static final int LONGEST_SHOWN = 200;

    Set<String> serverIds() {
        return locations.stream().map(Location::serverId).collect(Collectors.toCollection(TreeSet::new));
    }

    /** For the operator: how the rules' placement differs from this recorded one. */
    String describeChangeTo(TablePlacement wanted) {
        if (!function.equals(wanted.function)) {
            return "it is recorded as " + describe() + ", but the rules make it " + wanted.describe();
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

    private String describe() {
        if (function.equals(UNSHARDED) || function.equals(BROADCAST)) {
            return function;
        }
        // A long list of tables or ranges is in the middle; the function and the columns are at the ends.
        int excess = function.length() - LONGEST_SHOWN;
        return "sharded ["
                + (excess <= 0
                        ? function
                        : function.substring(0, LONGEST_SHOWN / 2) + "..."
                                + function.substring(LONGEST_SHOWN / 2 + excess))
                + "]";
    }
}
