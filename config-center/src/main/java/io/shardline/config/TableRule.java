package io.shardline.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a logical table lies. */
public sealed interface TableRule {
    String name();

    IdKind ids();

    @Nullable
    ReadMode reads();

    /** Null unless it is sharded, and split by date too. */
    default @Nullable SplitRule split() {
        return null;
    }

    /** The same rule for another table. */
    default TableRule named(String other) {
        if (this instanceof Sharded own) {
            return new Sharded(
                    other,
                    own.layout,
                    own.key,
                    own.tableKey,
                    own.salt,
                    own.ids,
                    own.reads,
                    own.indexes,
                    own.trusted,
                    own.split);
        }
        return this instanceof Broadcast ? new Broadcast(other, ids(), reads()) : new Unsharded(other, ids(), reads());
    }

    /**
     * Rows are dealt by a layout.
     *
     * @param tableKey the column that picks the table within a shard, where the key does not
     * @param salt the column that spreads a salted hot key
     * @param indexes the columns of each global index that is asked for
     * @param trusted unique keys that the application keeps unique, and that so get no global index
     */
    record Sharded(
            String name,
            String layout,
            List<String> key,
            @Nullable String tableKey,
            @Nullable String salt,
            IdKind ids,
            @Nullable ReadMode reads,
            List<List<String>> indexes,
            List<List<String>> trusted,
            @Nullable SplitRule split)
            implements TableRule {
        public Sharded {
            key = List.copyOf(key);
            indexes = List.copyOf(indexes);
            trusted = List.copyOf(trusted);
        }
    }

    /** Every shard of the database holds all rows. */
    record Broadcast(String name, IdKind ids, @Nullable ReadMode reads) implements TableRule {}

    /** The default shard holds all rows. */
    record Unsharded(String name, IdKind ids, @Nullable ReadMode reads) implements TableRule {}
}
