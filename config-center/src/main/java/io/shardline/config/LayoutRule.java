package io.shardline.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How rows are dealt to shards. Tables that share a layout are colocated.
 *
 * @param shards those that the function deals to, each once; for range and list, in order of first mention. A hot
 *     key may name others.
 * @param tableFunction picks the table within a shard; null where the function picks both
 */
public record LayoutRule(
        String name,
        FunctionRule function,
        List<String> shards,
        int tablesPerShard,
        @Nullable TableFunction tableFunction,
        List<HotKey> hotKeys,
        TableScheme scheme) {
    public LayoutRule(
            String name,
            FunctionRule function,
            List<String> shards,
            int tablesPerShard,
            @Nullable TableFunction tableFunction,
            List<HotKey> hotKeys) {
        this(name, function, shards, tablesPerShard, tableFunction, hotKeys, TableScheme.DEFAULT);
    }

    public LayoutRule {
        shards = List.copyOf(shards);
        hotKeys = List.copyOf(hotKeys);
    }
}
