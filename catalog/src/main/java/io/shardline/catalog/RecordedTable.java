package io.shardline.catalog;

import java.util.List;
import java.util.stream.Stream;

/** All that the servers record of one table. */
record RecordedTable(TablePlacement placement, List<IndexRecord> indexes) {
    /** Its physical tables and its entry tables. */
    Stream<Location> locations() {
        return Stream.concat(
                placement.locations().stream(), indexes.stream().flatMap(index -> index.locations().stream()));
    }
}
