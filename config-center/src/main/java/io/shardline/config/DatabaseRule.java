package io.shardline.config;

import java.util.Map;
import java.util.Objects;

/** A logical database. Tables that it does not list lie whole on the default shard. */
public record DatabaseRule(
        String name,
        Map<String, ShardRule> shards,
        String defaultShard,
        Map<String, LayoutRule> layouts,
        Map<String, TableRule> tables) {
    public DatabaseRule {
        shards = Ordered.copyOf(shards);
        layouts = Ordered.copyOf(layouts);
        tables = Ordered.copyOf(tables);
    }

    /** The shard of this name, which another part of this database gave. */
    public ShardRule shard(String shardName) {
        return Objects.requireNonNull(shards.get(shardName), shardName);
    }

    /** The layout of this name, which a table of this database gave. */
    public LayoutRule layout(String layoutName) {
        return Objects.requireNonNull(layouts.get(layoutName), layoutName);
    }
}
