package io.shardline.config;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A logical database. Tables that it does not list lie whole on the default shard. */
public record DatabaseRule(
        String name,
        Map<String, ShardRule> shards,
        String defaultShard,
        Map<String, LayoutRule> layouts,
        Map<String, TableRule> tables,
        Map<String, DerivedRule> derived,
        Map<String, QualityRule> quality) {
    public DatabaseRule {
        shards = Ordered.copyOf(shards);
        layouts = Ordered.copyOf(layouts);
        tables = Ordered.copyOf(tables);
        derived = Ordered.copyOf(derived);
        quality = Ordered.copyOf(quality);
    }

    /** Whether a proxy is to be elected to work on it. */
    public boolean needsMaintainer() {
        return !derived.isEmpty() || !quality.isEmpty();
    }

    /** The shard of this name, which another part of this database gave. */
    public ShardRule shard(String shardName) {
        return Objects.requireNonNull(shards.get(shardName), shardName);
    }

    /** The layout of this name, which a table of this database gave. */
    public LayoutRule layout(String layoutName) {
        return Objects.requireNonNull(layouts.get(layoutName), layoutName);
    }

    /** The rule of a listed table, or of a build of a derived one; null for any other. */
    public @Nullable TableRule ruleOf(String table) {
        BuildName build = BuildName.parse(table);
        return build != null && derived.containsKey(build.table())
                ? Objects.requireNonNull(tables.get(build.table())).named(table)
                : tables.get(table);
    }
}
