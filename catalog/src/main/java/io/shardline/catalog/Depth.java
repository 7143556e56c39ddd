package io.shardline.catalog;

import io.shardline.routing.schema.PhysicalTable;
import java.util.Set;
import java.util.stream.Collectors;

/** How far a reading of the servers goes. */
public sealed interface Depth {
    /** All schemas are read. */
    enum Whole implements Depth {
        /** Definitions are read only where a server's generation or its table names have changed. */
        CHANGES,
        /** All definitions are read, which finds what was altered directly on a server. */
        EVERYTHING
    }

    /**
     * For the readings around a change to these tables: while no other proxy advances a server's generation, the rest
     * of that server is taken to be as it was last read.
     */
    record Tables(Set<PhysicalTable> tables) implements Depth {
        Set<Definitions.Key> on(String server) {
            return tables.stream()
                    .filter(table -> table.shard().server().equals(server))
                    .map(table -> new Definitions.Key(table.shard().schema(), table.name()))
                    .collect(Collectors.toSet());
        }
    }
}
