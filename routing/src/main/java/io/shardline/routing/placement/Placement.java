package io.shardline.routing.placement;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.shardline.config.FunctionRule;
import io.shardline.config.IdKind;
import io.shardline.config.LayoutRule;
import io.shardline.config.NamePattern;
import io.shardline.config.RulesException;
import io.shardline.config.SplitRule;
import io.shardline.config.TableGrid;
import io.shardline.config.TableRule;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of one sharded table lie. Tables are indexes into the layout's {@link TableGrid}; under a {@link Split},
 * the grid is repeated for each slice.
 */
public final class Placement {
    private static final int FORMAT = 1;
    private static final String NAMES_PART = " names=";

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

    private final String namesPart;

    private final @Nullable Split split;

    /** The shape that it would have without its split. */
    private final String unsplitShape;

    /**
     * Applies a layout to a table, or throws {@link RulesException} if they do not fit.
     *
     * @param describe finds a column of the table by name
     */
    public Placement(
            String database, LayoutRule layout, TableRule.Sharded table, Function<String, KeyColumn> describe) {
        this(database, layout, table, describe, List.of());
    }

    /** @param periods those of a split table that have their tables, in order */
    public Placement(
            String database,
            LayoutRule layout,
            TableRule.Sharded table,
            Function<String, KeyColumn> describe,
            List<LocalDate> periods) {
        List<String> names = PlacingColumns.all(layout, table);

        this.database = database;
        this.columns = names.stream().map(describe).toList();
        this.keyCount = table.key().size();
        this.grid = new TableGrid(layout);
        int tableIndex = Math.max(0, PlacingColumns.indexOf(names, table.tableKey()));
        int saltIndex = PlacingColumns.isSalted(layout) ? PlacingColumns.indexOf(names, table.salt()) : 0;
        if (saltIndex < 0) {
            throw new RulesException("its layout salts a hot key, so it needs a salt column");
        }
        this.withinShard = ShardFunctions.withinShard(layout, tableIndex, columns.get(tableIndex));
        int targets = withinShard == null ? grid.dealtTables() : grid.dealt();
        this.function = ShardFunctions.main(layout, columns.subList(0, keyCount), grid, targets);
        this.namesPart = namesPart(layout);
        this.hotKeys = new HotKeys(layout.hotKeys(), columns, keyCount, saltIndex, grid);
        this.unsplitShape = "v" + FORMAT + " " + function.canonical()
                + " tables="
                + IntStream.range(0, grid.tableCount()).mapToObj(grid::shardOf).collect(Collectors.joining(","))
                + (withinShard == null ? "" : " within-shard=" + withinShard.canonical() + "@" + tableIndex)
                + (hotKeys.isEmpty() ? "" : " hot-keys=" + hotKeys.canonical() + "@" + saltIndex)
                + " key-columns=" + keyCount
                + " types="
                + columns.stream()
                        .limit(PlacingColumns.ofLayout(layout, table).size())
                        .map(column -> column.type().family())
                        .collect(Collectors.joining(","));
        SplitRule byDate = table.split();
        int dateIndex = byDate == null ? 0 : PlacingColumns.indexOf(names, byDate.column());
        this.split = byDate == null
                ? null
                : new Split(database, table.name(), byDate, dateIndex, columns.get(dateIndex), periods);
        this.shape = split == null
                ? unsplitShape
                : unsplitShape + " split=" + split.canonical() + ":"
                        + columns.get(dateIndex).type().family();
    }

    private Placement(Placement like, Split split) {
        this.database = like.database;
        this.columns = like.columns;
        this.keyCount = like.keyCount;
        this.grid = like.grid;
        this.function = like.function;
        this.withinShard = like.withinShard;
        this.hotKeys = like.hotKeys;
        this.shape = like.shape;
        this.namesPart = like.namesPart;
        this.unsplitShape = like.unsplitShape;
        this.split = split;
    }

    /** That of a split table with other periods, which are in order. */
    public Placement having(List<LocalDate> periods) {
        return new Placement(this, Objects.requireNonNull(split).having(periods));
    }

    /** One table on each of these shards, with rows hashed by these columns. */
    public static Placement hashed(
            String database, List<String> shards, List<String> key, Function<String, KeyColumn> describe) {
        LayoutRule layout = new LayoutRule("", new FunctionRule.Hash(), shards, 1, null, List.of());
        return new Placement(
                database,
                layout,
                new TableRule.Sharded("", "", key, null, null, IdKind.SEGMENT, null, List.of(), List.of(), null),
                describe);
    }

    /** Every column that decides the table. Rows that are equal on all of them share one. */
    public List<KeyColumn> columns() {
        return columns;
    }

    /** How many of the {@link #columns} make up the shard key. They come first. */
    public int keyCount() {
        return keyCount;
    }

    /** Whether rows that are equal, pair by pair, on all {@link #columns} lie in tables of the same index. */
    public boolean colocatedWith(Placement other) {
        return database.equals(other.database)
                && shape.equals(other.shape)
                && (split == null || split.hasPeriodsOf(Objects.requireNonNull(other.split)));
    }

    /** Whether it is the other but for a split, so that its tables go with the other's in turn, slice by slice. */
    public boolean splits(Placement other) {
        return split != null && database.equals(other.database) && unsplitShape.equals(other.shape);
    }

    /** Whether both are split, and every row has the same period under both. */
    public boolean hasPeriodsLike(@Nullable Placement other) {
        return split != null && other != null && other.split != null && split.dealsLike(other.split);
    }

    public @Nullable Split split() {
        return split;
    }

    /** The table of a row, given a key for each of {@link #columns}; -1 if the layout does not cover it. */
    public int tableOf(Key... keys) {
        int table = inGrid(keys);
        if (split == null || table < 0) {
            return table;
        }
        int slice = split.sliceOf(keys[split.column()]);
        return slice < 0 ? -1 : slice * grid.tableCount() + table;
    }

    /** The same for a row that is being written, which may throw {@link MissingPeriods}. */
    public int tableFor(Key... keys) {
        int table = tableOf(keys);
        if (table < 0 && split != null) {
            split.requirePeriods(List.of(keys[split.column()]));
        }
        return table;
    }

    /** The same within any one slice. */
    public int inGrid(Key[] keys) {
        int hot = hotKeys.shardOf(keys);
        int target = hot >= 0 && withinShard != null ? hot : function.target(keys);
        if (hot < 0 && target < 0) {
            return -1;
        }
        if (withinShard == null) {
            return hot < 0 ? target : grid.table(hot, grid.withinShard(Math.max(target, 0)));
        }
        int within = withinShard.target(keys);
        return within < 0 ? -1 : grid.table(target, within);
    }

    /** The tables that can hold a matching row, given the values of each of {@link #columns}. */
    public BitSet tables(KeySet... values) {
        BitSet inGrid = inGrid(values);
        if (split == null) {
            return inGrid;
        }
        BitSet tables = new BitSet();
        split.slices(values[split.column()]).stream()
                .forEach(slice -> inGrid.stream().forEach(table -> tables.set(slice * grid.tableCount() + table)));
        return tables;
    }

    private BitSet inGrid(KeySet[] values) {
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
        if (withinShard == null && !shards.isEmpty()) {
            targets.stream().forEach(target -> within.set(grid.withinShard(target)));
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

    /** What each table holds, within any one slice, in terms that compare with those of another placement of the same table. */
    public List<Contents> contents(Placement other) {
        Set<List<Key>> special =
                keyNames().equals(other.keyNames()) ? Sets.union(hotKeys.keys(), other.hotKeys.keys()) : hotKeys.keys();
        List<Map<Set<Share>, Set<Share>>> hot = Stream.<Map<Set<Share>, Set<Share>>>generate(HashMap::new)
                .limit(grid.tableCount())
                .toList();
        for (List<Key> key : special) {
            KeySet[] values = IntStream.range(0, columns.size())
                    .mapToObj(column -> column < keyCount ? KeySet.of(key.get(column)) : KeySet.ANY)
                    .toArray(KeySet[]::new);
            inGrid(values).stream()
                    .forEach(table -> hot.get(table).put(shareOf(key), hotKeys.shareOn(grid.shardIndexOf(table), key)));
        }
        // Under another key, the same hot values are other rows, and so are all the rest.
        Set<Share> rest = hotKeys.isEmpty() || keyNames().equals(other.keyNames())
                ? Set.of()
                : Share.of(columns.subList(0, keyCount), "not hot");
        List<Contents> contents = new ArrayList<>();
        for (int table = 0; table < grid.tableCount(); table++) {
            boolean dealt = table < grid.dealtTables();
            Set<Share> main = dealt
                    ? Sets.union(rest, function.share(withinShard == null ? table : grid.shardIndexOf(table)))
                            .immutableCopy()
                    : Set.of();
            contents.add(new Contents(
                    withinShard == null
                            ? main
                            : Sets.union(main, withinShard.share(grid.withinShard(table)))
                                    .immutableCopy(),
                    dealt,
                    hot.get(table)));
        }
        return contents;
    }

    private List<String> keyNames() {
        return columns.subList(0, keyCount).stream().map(KeyColumn::name).toList();
    }

    private Set<Share> shareOf(List<Key> key) {
        return Share.of(
                columns.subList(0, keyCount), key.stream().map(Key::canonical).collect(Collectors.joining("+")));
    }

    /** Whether every row that has a table under the other placement provably has one here. Null has a table for any row. */
    public boolean coversKeysOf(@Nullable Placement other) {
        return coverage().isEmpty()
                || (other != null
                        && coverage().equals(other.coverage())
                        && (other.hotKeys.isEmpty()
                                || (keyNames().equals(other.keyNames())
                                        && hotKeys.keys().containsAll(other.hotKeys.keys()))));
    }

    private Set<Share> coverage() {
        return withinShard == null ? function.coverage() : Sets.union(function.coverage(), withinShard.coverage());
    }

    /** How the fingerprint of any table of this layout ends. */
    public static String namesPart(LayoutRule layout) {
        NamePattern names = layout.scheme().names();
        return names == null
                ? ""
                : NAMES_PART + names.text().replace("%", "%25").replace(" ", "%20");
    }

    /** That end of a fingerprint. */
    public static String namesPart(String fingerprint) {
        return fingerprint.substring(
                fingerprint.contains(NAMES_PART) ? fingerprint.lastIndexOf(NAMES_PART) : fingerprint.length());
    }

    /** All that decides where rows lie, apart from which schema a shard's name stands for. */
    public String fingerprint() {
        return shape + " columns="
                + columns.stream()
                        .map(column -> column.name().toLowerCase(Locale.ROOT))
                        .collect(Collectors.joining(","))
                + namesPart;
    }
}
