package io.shardline.catalog;

import java.util.List;
import java.util.Optional;

/** How one logical table differs from what the rules say. A table with no finding can be served as it is. */
sealed interface Finding {
    /**
     * It exists with no record. Rows in a sharded or broadcast one were not placed by Shardline.
     *
     * @param displaced its parts on the default shard that were taken for unsharded tables while it had no rule
     */
    record Unrecorded(TablePlacement wanted, List<TablePlacement> displaced) implements Finding {}

    /** Its rows lie where the rules look, but a copy of its record is missing, or covers fewer keys. */
    record Outdated(TablePlacement wanted) implements Finding {}

    /**
     * The rules look for its rows elsewhere than they are recorded.
     *
     * @param unfit why a table of its definition could not be created under the new rule
     */
    record Misplaced(TablePlacement recorded, TablePlacement wanted, Optional<String> unfit) implements Finding {
        /** For a table that keeps its placement, and goes through a move only to get its global indexes. */
        static Misplaced inPlace(TablePlacement placement) {
            return new Misplaced(placement, placement, Optional.empty());
        }

        String reason() {
            return recorded.describeChangeTo(wanted);
        }
    }

    /** Nothing that a proxy does can make it fit. */
    record Unusable(String reason) implements Finding {}
}
