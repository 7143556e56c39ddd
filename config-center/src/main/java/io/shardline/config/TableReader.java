package io.shardline.config;

import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one database's {@code tables}, and checks each against its layout and the others' physical names. */
final class TableReader {

    private final Map<String, LayoutRule> layouts;
    private final boolean hasRedis;
    private final Map<String, String> namesByFoldedName = new HashMap<>();

    /** By the folded name of a physical table: its logical one. */
    private final Map<String, String> owners = new HashMap<>();

    /** The same for the names that a split table's suffixes follow. */
    private final Map<@Nullable String, String> splitOwners = new HashMap<>();

    private final Map<String, DerivedRule> derived = new LinkedHashMap<>();
    private final Map<String, QualityRule> quality = new LinkedHashMap<>();

    TableReader(Map<String, LayoutRule> layouts, boolean hasRedis) {
        this.layouts = layouts;
        this.hasRedis = hasRedis;
    }

    Map<String, TableRule> readAll(YamlMapping section) {
        Map<String, TableRule> tables = section.each(this::read);
        for (String name : tables.keySet()) {
            String owner = owners.getOrDefault(
                    Names.folded(name), splitOwners.getOrDefault(Slice.stem(Names.folded(name)), name));
            if (!owner.equals(name)) {
                throw section.required(name)
                        .error("this is also the name of a physical table of '" + owner + "'; rename one of the two");
            }
        }
        return tables;
    }

    /** After {@link #readAll}. */
    Map<String, DerivedRule> derived() {
        return derived;
    }

    /** After {@link #readAll}. */
    Map<String, QualityRule> quality() {
        return quality;
    }

    private TableRule read(String name, YamlValue value) {
        String other = namesByFoldedName.put(Names.folded(Names.table(name, value)), name);
        if (other != null) {
            throw value.error("differs from '" + other + "' only in case, which some servers ignore; rename one");
        }
        YamlMapping table = value.mapping(
                "layout",
                "key",
                "table-key",
                "salt",
                "broadcast",
                "ids",
                "reads",
                "indexes",
                "trusted",
                "derived",
                "quality",
                "split");
        if (BuildName.numberIn(name) > 0) {
            throw value.error("names like this are kept for the builds of derived tables; choose another");
        }
        if (table.has("derived")) {
            derived.put(name, DerivedReader.read(name, table));
            if (lastBuild(name).length() > Names.LONGEST) {
                throw value.error(
                        "as " + lastBuild(name) + " the name is over " + Names.LONGEST + " characters; shorten it");
            }
        }
        table.optional("quality").ifPresent(checks -> quality.put(name, QualityReader.read(name, checks)));
        // A sequence would leave a row behind for each build.
        IdKind ids = table.optional("ids")
                .map(kind -> kind.choice(IdKind.class))
                .orElse(table.has("derived") ? IdKind.SNOWFLAKE : IdKind.SEGMENT);
        if (ids == IdKind.REDIS && !hasRedis) {
            throw table.required("ids")
                    .error("the rules name no Redis; add 'redis: {address: \"host:port\"}' at the top level");
        }
        ReadMode reads =
                table.optional("reads").map(mode -> mode.choice(ReadMode.class)).orElse(null);
        boolean broadcast = table.optional("broadcast").map(YamlValue::bool).orElse(false);
        if (Stream.of("layout", "key", "table-key", "salt").noneMatch(table::has)) {
            for (String key : List.of("indexes", "trusted")) {
                if (table.has(key)) {
                    throw table.required(key).error("only a sharded table has global indexes; remove it");
                }
            }
            if (table.has("split")) {
                throw table.required("split")
                        .error("only a sharded table is split by date; give it a 'layout' and a 'key'");
            }
            return broadcast ? new TableRule.Broadcast(name, ids, reads) : new TableRule.Unsharded(name, ids, reads);
        }
        if (broadcast) {
            throw value.error("a broadcast table has no layout or key; remove them, or 'broadcast'");
        }
        if (table.has("split") && table.has("derived")) {
            throw table.required("split").error("a derived table cannot be split by date; remove it");
        }
        LayoutRule layout =
                Objects.requireNonNull(layouts.get(table.required("layout").reference("layout", layouts.keySet())));
        TableRule.Sharded rule = new TableRule.Sharded(
                name,
                layout.name(),
                key(table.required("key")),
                table.optional("table-key").map(TableReader::column).orElse(null),
                table.optional("salt").map(TableReader::column).orElse(null),
                ids,
                reads,
                columnLists(table, "indexes"),
                columnLists(table, "trusted"),
                table.optional("split")
                        .map(split -> SplitReader.read(split, layout))
                        .orElse(null));
        checkFit(rule, layout, value);
        reservePhysicalNames(name, layout, value);
        if (rule.split() != null) {
            reserveSlices(name, layout, value);
        }
        if (table.has("derived")) {
            reservePhysicalNames(lastBuild(name), layout, value);
        }
        return rule;
    }

    private static String lastBuild(String derivedTable) {
        return new BuildName(derivedTable, BuildName.HIGHEST).toString();
    }

    /** Each item is a column, or a list of columns. */
    static List<List<String>> columnLists(YamlMapping table, String key) {
        Map<Set<String>, List<String>> lists = new LinkedHashMap<>();
        for (YamlValue item : table.unlessBlank(key).map(YamlValue::items).orElse(List.of())) {
            List<String> columns = key(item);
            if (lists.put(columns.stream().map(Names::folded).collect(Collectors.toSet()), columns) != null) {
                throw item.error("these columns are listed twice; remove one entry");
            }
        }
        return List.copyOf(lists.values());
    }

    static List<String> key(YamlValue value) {
        List<String> columns =
                value.nonEmptyItems().stream().map(TableReader::column).toList();
        if (columns.stream().map(Names::folded).distinct().count() < columns.size()) {
            throw value.error("names a column twice; remove one");
        }
        return columns;
    }

    static String column(YamlValue value) {
        return column(value.text(), value);
    }

    static String column(String name, YamlValue place) {
        if (name.contains(",") || name.contains("`")) {
            throw place.error("give a bare column name, or several as in [tenant_id, user_id]");
        }
        return Names.identifier(name, place);
    }

    private static void checkFit(TableRule.Sharded table, LayoutRule layout, YamlValue place) {
        String ofLayout = "layout '" + layout.name() + "'";
        if (table.key().size() > 1 && !(layout.function() instanceof FunctionRule.Hash)) {
            throw place.error("a key of several columns needs 'function: hash' in " + ofLayout);
        }
        if (table.tableKey() != null && layout.tablesPerShard() == 1) {
            throw place.error("'table-key' has one table to pick from; set 'tables-per-shard' above 1 in " + ofLayout);
        }
        for (HotKey hotKey : layout.hotKeys()) {
            if (hotKey.key().size() != table.key().size()) {
                throw place.error("the key has " + table.key().size() + " column(s), but a hot key of " + ofLayout
                        + " has " + hotKey.key().size() + " value(s); give one value for each column");
            }
            if (hotKey.shards().size() > 1 && table.salt() == null) {
                throw place.error(ofLayout + " salts a hot key; add 'salt' with the column that spreads its rows");
            }
        }
    }

    private void reserveSlices(String name, LayoutRule layout, YamlValue place) {
        String longest =
                new Slice.Retired(LocalDate.EPOCH, Instant.ofEpochSecond(Integer.MAX_VALUE)).suffix(Period.DAY);
        for (String stem : new TableGrid(layout).names(name)) {
            if (stem.length() + longest.length() > Names.LONGEST) {
                throw place.error(
                        "as " + stem + longest + " the name is over " + Names.LONGEST + " characters; shorten it");
            }
            splitOwners.put(Names.folded(stem), name);
        }
    }

    private void reservePhysicalNames(String name, LayoutRule layout, YamlValue place) {
        for (String physical : new TableGrid(layout).names(name)) {
            if (physical.length() > Names.LONGEST) {
                throw place.error((physical.startsWith(name)
                                ? "with the suffix " + physical.substring(name.length())
                                : "as " + physical)
                        + " the name is over " + Names.LONGEST + " characters; shorten it");
            }
            String other = physical.equals(name) ? null : owners.put(Names.folded(physical), name);
            if (other != null && !other.equals(name)) {
                throw place.error("its physical table " + Spelling.quote(physical)
                        + " is also the name of a physical table of '" + other + "'; rename one of the two");
            }
        }
    }
}
