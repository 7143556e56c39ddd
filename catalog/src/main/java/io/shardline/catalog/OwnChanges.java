package io.shardline.catalog;

import com.google.common.collect.Sets;
import java.util.Set;

/**
 * What this proxy has done to a server since it last read it. If the server's generation has gone up by just as much,
 * no other proxy has changed anything there.
 *
 * @param advances how often it has advanced the generation
 * @param tables those that it may have created, changed or dropped
 * @param records whether it has written or deleted placement records
 */
record OwnChanges(int advances, Set<Definitions.Key> tables, boolean records) {
    static final OwnChanges NONE = new OwnChanges(0, Set.of(), false);

    OwnChanges andTables(Set<Definitions.Key> more) {
        return new OwnChanges(advances + 1, Set.copyOf(Sets.union(tables, more)), records);
    }

    OwnChanges andRecords() {
        return new OwnChanges(advances + 1, tables, true);
    }
}
