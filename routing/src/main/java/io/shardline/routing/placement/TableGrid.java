package io.shardline.routing.placement;

import io.shardline.config.LayoutRule;
import java.util.List;
import java.util.stream.Stream;

/**
 * Numbers a layout's physical tables. Table {@code i} lies on dealt shard {@code i mod shards}; the tables of shards
 * that only hold hot keys come after all those.
 */
public final class TableGrid {
    private final List<String> shards;
    private final int dealt;
    private final int perShard;

    public TableGrid(LayoutRule layout) {
        this.shards = Stream.concat(
                        layout.shards().stream(), layout.hotKeys().stream().flatMap(hot -> hot.shards().stream()))
                .distinct()
                .toList();
        this.dealt = layout.shards().size();
        this.perShard = layout.tablesPerShard();
    }

    public int tableCount() {
        return shards.size() * perShard;
    }

    /** The name of the shard that holds a table. */
    public String shardOf(int table) {
        return shards.get(table < dealt * perShard ? table % dealt : table / perShard);
    }

    /** How many shards the layout's function deals to. */
    int dealt() {
        return dealt;
    }

    int perShard() {
        return perShard;
    }

    int shardIndex(String name) {
        return shards.indexOf(name);
    }

    int table(int shard, int withinShard) {
        return shard < dealt ? withinShard * dealt + shard : shard * perShard + withinShard;
    }
}
