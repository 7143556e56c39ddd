package io.shardline.config;

import java.util.List;

/** A key, one value per key column, that lies on a shard of its own, or is salted over several. */
public record HotKey(List<String> key, List<String> shards) {
    public HotKey {
        key = List.copyOf(key);
        shards = List.copyOf(shards);
    }
}
