package io.shardline.routing.placement;

import com.google.common.base.Splitter;
import io.shardline.config.FunctionRule;
import io.shardline.config.LayoutRule;
import io.shardline.config.RulesException;
import io.shardline.config.TableFunction;
import io.shardline.config.TableRule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where the rows of one sharded table lie. Tables are indexes into the layout's {@link TableGrid}. */
public final class Placement {
    private static final int FORMAT = 1;

    private final String database;
    private final List<KeyColumn> columns;
    private final int keyCount;
    private final TableGrid grid;

    /** Deals to shards; where {@link #withinShard} is null, to the tables of all dealt shards. */
    private final ShardFunction function;

    private final @Nullable ShardFunction withinShard;
    private final HotKeys hotKeys;

    /** The fingerprint without the names of the columns. */
    private final String shape;

    /**
     * Applies a layout to a table, or throws {@link RulesException} if they do not fit.
     *
     * @param describe finds a column of the table by name
     */
    public Placement(
            String database, LayoutRule layout, TableRule.Sharded table, Function<String, KeyColumn> describe) {
        this(
                database,
                layout,
                columnNames(layout, table),
                table.key().size(),
                table.tableKey(),
                table.salt(),
                describe);
    }

    /** One table on each of these shards, with rows hashed by these columns. */
    public static Placement hashed(
            String database, List<String> shards, List<String> key, Function<String, KeyColumn> describe) {
        LayoutRule layout = new LayoutRule("", new FunctionRule.Hash(), shards, 1, null, List.of());
        return new Placement(database, layout, key, key.size(), null, null, describe);
    }

    private Placement(
            String database,
            LayoutRule layout,
            List<String> names,
            int keyCount,
            @Nullable String tableKey,
            @Nullable String salt,
            Function<String, KeyColumn> describe) {
        this.database = database;
        this.columns = names.stream().map(describe).toList();
        this.keyCount = keyCount;
        this.grid = new TableGrid(layout);
        int tableIndex = Math.max(0, indexOf(names, tableKey));
        int saltIndex = isSalted(layout) ? indexOf(names, salt) : 0;
        if (saltIndex < 0) {
            throw new RulesException("its layout salts a hot key, so it needs a salt column");
        }
        this.withinShard = withinShard(layout, tableIndex, columns.get(tableIndex));
        int targets = withinShard == null ? grid.dealt() * grid.perShard() : grid.dealt();
        this.function = function(layout.function(), columns.subList(0, keyCount), grid, targets);
        this.hotKeys = new HotKeys(layout.hotKeys(), columns, keyCount, saltIndex, grid);
        this.shape = "v" + FORMAT + " " + function.canonical()
                + " tables="
                + IntStream.range(0, grid.tableCount()).mapToObj(grid::shardOf).collect(Collectors.joining(","))
                + (withinShard == null ? "" : " within-shard=" + withinShard.canonical() + "@" + tableIndex)
                + (hotKeys.isEmpty() ? "" : " hot-keys=" + hotKeys.canonical() + "@" + saltIndex)
                + " key-columns=" + keyCount
                + " types="
                + columns.stream().map(column -> column.type().family()).collect(Collectors.joining(","));
    }

    /** The columns that decide the table: the key's, then the table key and the salt where they count. */
    public static List<String> columnNames(LayoutRule layout, TableRule.Sharded table) {
        List<String> names = new ArrayList<>(table.key());
        String tableKey = table.tableKey();
        if (tableKey != null && layout.tablesPerShard() > 1 && indexOf(names, tableKey) < 0) {
            names.add(tableKey);
        }
        String salt = table.salt();
        if (salt != null && isSalted(layout) && indexOf(names, salt) < 0) {
            names.add(salt);
        }
        return names;
    }

    private static boolean isSalted(LayoutRule layout) {
        return layout.hotKeys().stream().anyMatch(hot -> hot.shards().size() > 1);
    }

    private static int indexOf(List<String> names, @Nullable String name) {
        return IntStream.range(0, names.size())
                .filter(index -> names.get(index).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }

    private static @Nullable ShardFunction withinShard(LayoutRule layout, int index, KeyColumn column) {
        boolean mod = layout.tableFunction() == TableFunction.MOD;
        // Two remainders of one column would leave most tables empty, so mod deals to all tables at once.
        boolean dealsTables = layout.function() instanceof FunctionRule.Mod
                ? layout.tableFunction() != TableFunction.HASH
                : layout.function() instanceof FunctionRule.Interval && layout.tableFunction() == null;
        return layout.tablesPerShard() == 1 || (dealsTables && index == 0)
                ? null
                : new ModFunction(index, column, layout.tablesPerShard(), !mod);
    }

    private static ShardFunction function(FunctionRule rule, List<KeyColumn> key, TableGrid grid, int targets) {
        if (rule instanceof FunctionRule.Hash) {
            return new HashFunction(key, targets);
        }
        if (key.size() > 1) {
            throw new RulesException("a key of several columns needs a hash layout");
        }
        if (rule instanceof FunctionRule.Range range) {
            return new RangeFunction(key.get(0), range.ranges(), grid);
        }
        if (rule instanceof FunctionRule.ListOf list) {
            return new ListFunction(key.get(0), list, grid);
        }
        if (rule instanceof FunctionRule.Interval interval) {
            return new IntervalFunction(key.get(0), interval.every(), targets);
        }
        return new ModFunction(0, key.get(0), targets, false);
    }

    /** Every column that decides the table. Rows that are equal on all of them share one. */
    public List<KeyColumn> columns() {
        return columns;
    }

    /** Whether rows that are equal, pair by pair, on all {@link #columns} lie in tables of the same index. */
    public boolean colocatedWith(Placement other) {
        return database.equals(other.database) && shape.equals(other.shape);
    }

    /** The table of a row, given a key for each of {@link #columns}; -1 if the layout does not cover it. */
    public int tableOf(Key... keys) {
        int hot = hotKeys.shardOf(keys);
        int target = hot >= 0 && withinShard != null ? hot : function.target(keys);
        if (hot < 0 && target < 0) {
            return -1;
        }
        int within = withinShard == null ? Math.max(target, 0) / grid.dealt() : withinShard.target(keys);
        return grid.table(hot >= 0 ? hot : target % grid.dealt(), within);
    }

    /** The tables that can hold a matching row, given the values of each of {@link #columns}. */
    public BitSet tables(KeySet... values) {
        BitSet tables = new BitSet(grid.tableCount());
        for (KeySet column : values) {
            if (column.isEmpty()) {
                return tables;
            }
        }
        BitSet targets = function.targets(values);
        BitSet shards = hotKeys.shardsOf(values);
        boolean onlyHot = !hotKeys.isEmpty() && hotKeys.isHot(onlyKey(values));
        BitSet within = withinShard == null ? new BitSet() : withinShard.targets(values);
        if (withinShard == null) {
            targets.stream().forEach(target -> within.set(target / grid.dealt()));
        }
        if (grid.perShard() == 1) {
            within.set(0);
        }
        if (!onlyHot) {
            (withinShard == null ? tables : shards).or(targets);
        }
        shards.stream().forEach(shard -> within.stream().forEach(table -> tables.set(grid.table(shard, table))));
        return tables;
    }

    /** A number that is equal for equal shard keys, given at least the key's columns. */
    public int slot(Key... keys) {
        int slot = 0;
        for (int column = 0; column < keyCount; column++) {
            slot = slot * 31 + keys[column].slot();
        }
        return slot & Integer.MAX_VALUE;
    }

    /** The slot of the one shard key that these values allow, or -1. */
    public int slot(KeySet... values) {
        List<Key> key = onlyKey(values);
        return key == null ? -1 : slot(key.toArray(Key[]::new));
    }

    private @Nullable List<Key> onlyKey(KeySet[] values) {
        List<Key> key = new ArrayList<>(keyCount);
        for (int column = 0; column < keyCount; column++) {
            Key only = values[column].only();
            if (only == null) {
                return null;
            }
            key.add(only);
        }
        return key;
    }

    /**
     * Whether every row that was placed under an earlier fingerprint lies where this placement looks for it: nothing
     * changed, or only keys that had no shard have been given one.
     */
    public boolean keepsRowsOf(String earlier) {
        List<String> before = Splitter.on(' ').limit(3).splitToList(earlier);
        List<String> now = Splitter.on(' ').limit(3).splitToList(fingerprint());
        return before.size() == now.size()
                && before.get(0).equals(now.get(0))
                && function.covers(before.get(1))
                && before.get(2).equals(now.get(2));
    }

    /** All that decides where rows lie, apart from which schema a shard's name stands for. */
    public String fingerprint() {
        return shape + " columns="
                + columns.stream()
                        .map(column -> column.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(","));
    }
}
