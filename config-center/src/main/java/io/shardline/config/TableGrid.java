package io.shardline.config;

import java.time.LocalDate;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers and names a layout's physical tables. They are dealt to the shards in turn, a block at a time, unless each
 * range names the shard of its own table. The tables of shards that only hold hot keys come after all those.
 */
public final class TableGrid {
    private final List<String> shards;
    private final int dealt;
    private final int perShard;
    private final TableScheme scheme;
    private final int dealtTables;

    /** The shard of each table, where each range has one. */
    private final List<Integer> rangeShards;

    private final NamePattern names;

    public TableGrid(LayoutRule layout) {
        this.shards = Stream.concat(
                        layout.shards().stream(), layout.hotKeys().stream().flatMap(hot -> hot.shards().stream()))
                .distinct()
                .toList();
        this.dealt = layout.shards().size();
        this.perShard = layout.tablesPerShard();
        this.scheme = layout.scheme();
        this.rangeShards = scheme.tablePerRange() && layout.function() instanceof FunctionRule.Range range
                ? range.ranges().stream()
                        .map(bound -> shardIndex(bound.shard()))
                        .toList()
                : List.of();
        Periods periods = scheme.periods();
        this.dealtTables = !rangeShards.isEmpty()
                ? rangeShards.size()
                : periods != null && perShard == 1
                        ? periods.count()
                        : scheme.tables() > 0 ? scheme.tables() : dealt * perShard;
        this.names = scheme.names() != null
                ? scheme.names()
                : periods != null
                        ? NamePattern.ofPeriods(periods.every())
                        : new NamePattern(
                                perShard > 1 || scheme.tablePerRange() || scheme.tables() > 0
                                        ? "{table}_{index}"
                                        : "{table}");
    }

    public int tableCount() {
        return dealtTables + (shards.size() - dealt) * perShard;
    }

    /** How many tables the layout's functions deal to. */
    public int dealtTables() {
        return dealtTables;
    }

    /** How many shards the layout's function deals to. */
    public int dealt() {
        return dealt;
    }

    public int perShard() {
        return perShard;
    }

    /** The name of the shard that holds a table. */
    public String shardOf(int table) {
        return shards.get(shardIndexOf(table));
    }

    public int shardIndexOf(int table) {
        if (!rangeShards.isEmpty()) {
            return rangeShards.get(table);
        }
        return table < dealtTables ? table / scheme.block() % dealt : table / perShard;
    }

    public int shardIndex(String name) {
        return shards.indexOf(name);
    }

    /** A table's place among those of its shard. */
    public int withinShard(int table) {
        if (!rangeShards.isEmpty()) {
            return Collections.frequency(rangeShards.subList(0, table), rangeShards.get(table));
        }
        int block = scheme.block();
        return table < dealtTables ? table / (block * dealt) * block + table % block : table % perShard;
    }

    public int table(int shard, int withinShard) {
        int block = scheme.block();
        return shard < dealt
                ? (withinShard / block * dealt + shard) * block + withinShard % block
                : shard * perShard + withinShard;
    }

    /** The name that the rules give each physical table of a logical one. */
    public List<String> names(String logicalName) {
        return IntStream.range(0, tableCount())
                .mapToObj(table -> names.name(
                        logicalName,
                        new NamePattern.Place(table, withinShard(table), shardIndexOf(table), periodOf(table))))
                .toList();
    }

    /** The first day that a table holds; null unless there is a table for each period. */
    public @Nullable LocalDate periodOf(int table) {
        Periods periods = scheme.periods();
        return periods == null ? null : periods.start(perShard == 1 ? table : withinShard(table));
    }

    /** Matches these names and their like, which a layout with other numbers or dates would give. */
    public Pattern namesLike(String logicalName) {
        return names.anyOf(logicalName);
    }
}
