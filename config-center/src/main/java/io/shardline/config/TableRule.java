package io.shardline.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a logical table lies. */
public sealed interface TableRule {
    String name();

    IdKind ids();

    @Nullable
    ReadMode reads();

    /**
     * Rows are dealt by a layout.
     *
     * @param tableKey the column that picks the table within a shard, where the key does not
     * @param salt the column that spreads a salted hot key
     */
    record Sharded(
            String name,
            String layout,
            List<String> key,
            @Nullable String tableKey,
            @Nullable String salt,
            IdKind ids,
            @Nullable ReadMode reads)
            implements TableRule {
        public Sharded {
            key = List.copyOf(key);
        }
    }

    /** Every shard of the database holds all rows. */
    record Broadcast(String name, IdKind ids, @Nullable ReadMode reads) implements TableRule {}

    /** The default shard holds all rows. */
    record Unsharded(String name, IdKind ids, @Nullable ReadMode reads) implements TableRule {}
}
