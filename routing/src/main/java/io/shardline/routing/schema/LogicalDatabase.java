package io.shardline.routing.schema;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.shardline.config.BuildName;
import io.shardline.config.DatabaseRule;
import io.shardline.config.IdKind;
import io.shardline.config.LayoutRule;
import io.shardline.config.Period;
import io.shardline.config.RulesException;
import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import io.shardline.config.TableGrid;
import io.shardline.config.TableRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A database as clients see it. */
public final class LogicalDatabase {
    private final DatabaseRule rule;
    private final DatabaseObjects objects;
    private final Map<String, Collation> collations;
    private final Map<String, String> unusable;
    private final Set<String> completeIndexes;
    private final @Nullable String defaultCollation;
    private final Map<String, List<String>> physicalNames;
    private final Map<String, String> logicalNames;
    private final Map<String, Shard> shardsByName;
    private final List<Shard> shards;
    private final Map<String, LogicalTable> tables = new TreeMap<>();

    /** The rules of its tables, with those of the builds that exist in place of each derived table's. */
    private final Map<String, TableRule> ruled;

    private final DerivedTables derived;

    /** By lower-case name, since a server may ignore the case of table names: the table that uses the name. */
    private final Map<String, String> owners;

    LogicalDatabase(DatabaseRule rule, Catalog catalog, @Nullable LogicalDatabase earlier) {
        this.rule = rule;
        this.objects = catalog.objects().getOrDefault(rule.name(), DatabaseObjects.NONE);
        this.collations = catalog.collations();
        this.unusable = catalog.unusable().getOrDefault(rule.name(), Map.of());
        this.completeIndexes = catalog.completeIndexes().getOrDefault(rule.name(), Set.of());
        this.defaultCollation = catalog.defaultCollations().get(rule.name());
        Map<String, TableSchema> schemas = catalog.tables().getOrDefault(rule.name(), Map.of());
        this.physicalNames = catalog.physicalNames().getOrDefault(rule.name(), Map.of());
        this.ruled = DerivedTables.withBuilds(rule, schemas.keySet());
        if (earlier != null
                && earlier.rule.equals(rule)
                && earlier.ruled.equals(ruled)
                && earlier.physicalNames.equals(physicalNames)) {
            this.logicalNames = earlier.logicalNames;
            this.owners = earlier.owners;
            this.shardsByName = earlier.shardsByName;
            this.shards = earlier.shards;
            ruled.forEach((name, listed) -> tables.put(name, rebuild(listed, schemas.get(name), earlier)));
        } else {
            this.logicalNames = new HashMap<>();
            this.owners = new HashMap<>();
            this.shardsByName = new LinkedHashMap<>();
            rule.shards()
                    .forEach((name, shard) -> shardsByName.put(
                            name, new Shard(rule.name(), name, shard.server(), shard.schema(), logicalNames)));
            this.shards = List.copyOf(shardsByName.values());
            for (TableRule listed : ruled.values()) {
                LogicalTable table = build(listed, schemas.get(listed.name()));
                tables.put(listed.name(), table);
                reserve(listed.name(), table);
                table.definedTables().forEach(physical -> reserve(physical.name(), table));
                if (physicalNames.containsKey(listed.name())) {
                    ruledTables(table).forEach(physical -> reserve(physical.name(), table));
                }
            }
        }
        rule.derived().keySet().forEach(name -> owners.putIfAbsent(name.toLowerCase(Locale.ROOT), name));
        schemas.forEach((name, schema) -> {
            if (!tables.containsKey(name)
                    && !isReserved(name)
                    && !rule.derived().containsKey(name)) {
                tables.put(name, unlisted(name, schema));
            }
        });
        this.derived = new DerivedTables(rule, tables.values());
    }

    /** Keeps the table of a database with the same rule, if all that {@link #build} reads is the same. */
    private LogicalTable rebuild(TableRule listed, @Nullable TableSchema schema, LogicalDatabase earlier) {
        LogicalTable built = earlier.tableToDrop(listed.name());
        boolean same = Objects.equals(schema, built.schema())
                && Objects.equals(unusable.get(listed.name()), earlier.unusable.get(listed.name()))
                && collations.equals(earlier.collations)
                && built.indexes().stream()
                        .allMatch(index -> index.complete() == completeIndexes.contains(index.name()));
        return same ? built : build(listed, schema);
    }

    private void reserve(String name, LogicalTable table) {
        logicalNames.put(name, BuildName.without(table.name()));
        String owner = owners.put(name.toLowerCase(Locale.ROOT), table.name());
        if (owner != null && !owner.equals(table.name())) {
            throw new RulesException("Tables '" + owner + "' and '" + table.name() + "' of database '" + name()
                    + "' would both use the name '" + name + "'; rename one");
        }
    }

    private LogicalTable unlisted(String name, @Nullable TableSchema schema) {
        return build(
                Objects.requireNonNullElseGet(
                        rule.ruleOf(name), () -> new TableRule.Unsharded(name, IdKind.SEGMENT, null)),
                schema);
    }

    private LogicalTable build(TableRule table, @Nullable TableSchema schema) {
        SplitRule split = table.split();
        Slices slices = split == null
                ? null
                : new Slices(split, physicalTables(table, null), physicalNames.getOrDefault(table.name(), List.of()));
        Placement placement = null;
        List<GlobalIndex> indexes = List.of();
        List<List<String>> sharedKeys = List.of();
        Map<String, KeyColumn> uniqueKeyColumns = new HashMap<>();
        String problem = unusable.get(table.name());
        if (schema != null && schema.view() && !(table instanceof TableRule.Unsharded)) {
            problem = "it is a view";
        } else if (schema != null && table instanceof TableRule.Sharded sharded) {
            try {
                placement = placement(
                        sharded,
                        (column, zone) -> KeyColumns.learned(schema, column, collations, zone),
                        slices == null ? List.of() : slices.live());
                sharedKeys = IndexSpec.sharedKeys(sharded, schema, placingColumns(sharded));
                indexes = indexes(sharded, schema);
                if (!indexes.isEmpty()) {
                    IndexSpec.uniqueKeyColumns(schema)
                            .forEach(name -> uniqueKeyColumns.put(name, KeyColumns.learned(schema, name, collations)));
                }
            } catch (RulesException unfit) {
                problem = unfit.getMessage();
            }
        }
        return new LogicalTable(
                name(),
                table,
                slices == null ? physicalTables(table, physicalNames.get(table.name())) : slices.serving(),
                slices,
                schema,
                placement,
                problem,
                indexes,
                sharedKeys,
                uniqueKeyColumns,
                false);
    }

    private List<GlobalIndex> indexes(TableRule.Sharded table, TableSchema schema) {
        List<Shard> dealt =
                rule.layout(table.layout()).shards().stream().map(this::shard).toList();
        return IndexSpec.all(table, schema, placingColumns(table)).stream()
                .map(spec ->
                        new GlobalIndex(table.name(), schema, spec, dealt, collations, completeIndexes, physicalNames))
                .toList();
    }

    /** A table's {@link LogicalTable#definedTables} by the names that the rules give, which resharding may have changed since. */
    public List<PhysicalTable> ruledTables(LogicalTable table) {
        Slices slices = table.slices();
        if (slices != null) {
            return slices.ruled().defined();
        }
        return physicalNames.containsKey(table.name()) ? physicalTables(table.rule(), null) : table.physicalTables();
    }

    private List<PhysicalTable> physicalTables(TableRule table, @Nullable List<String> recorded) {
        String name = table.name();
        TableGrid grid =
                table instanceof TableRule.Sharded sharded ? new TableGrid(rule.layout(sharded.layout())) : null;
        List<Shard> places = grid != null
                ? IntStream.range(0, grid.tableCount())
                        .mapToObj(index -> shard(grid.shardOf(index)))
                        .toList()
                : table instanceof TableRule.Broadcast ? shards : List.of(defaultShard());
        List<String> names = recorded != null
                ? recorded
                : grid != null ? grid.names(name) : Collections.nCopies(places.size(), name);
        Multiset<Shard> counts = HashMultiset.create(places);
        return IntStream.range(0, places.size())
                .mapToObj(index -> new PhysicalTable(
                        places.get(index), names.get(index), name, counts.count(places.get(index)) > 1 ? index : -1))
                .toList();
    }

    private Shard shard(String name) {
        return Objects.requireNonNull(shardsByName.get(name), name);
    }

    public String name() {
        return rule.name();
    }

    public DatabaseRule rule() {
        return rule;
    }

    public List<Shard> shards() {
        return shards;
    }

    public Shard defaultShard() {
        return shard(rule.defaultShard());
    }

    /** The collation of a new table that names none; null if it is not known. */
    public @Nullable String defaultCollation() {
        return defaultCollation;
    }

    /** Like {@link #tableOrView}, but fails for a view whose rows no server can give by itself. */
    public LogicalTable table(String name) {
        View view = view(name);
        if (view != null && view.expanded()) {
            throw ErrorCode.UNSUPPORTED.exception("this use of the view '" + name + "'");
        }
        return tableOrView(name);
    }

    /** A table that the rules do not list is unsharded. Fails for a {@linkplain #isReserved reserved} name. */
    public LogicalTable tableOrView(String name) {
        LogicalTable table = tableToDrop(name);
        if (table.schema() == null && rule.derived().containsKey(name)) {
            throw ErrorCode.DERIVED_INCOMPLETE.exception(name);
        }
        if (table.problem() != null) {
            throw ErrorCode.TABLE_UNUSABLE.exception(name, table.problem());
        }
        return table;
    }

    /** Like {@link #tableOrView}, but gives a table that cannot be served too. */
    public LogicalTable tableToDrop(String name) {
        LogicalTable table = tables.containsKey(name) ? tables.get(name) : derived.served(name);
        if (table != null) {
            return table;
        }
        if (isReserved(name)) {
            throw ErrorCode.NO_SUCH_TABLE.exception(name(), name);
        }
        return unlisted(name, null);
    }

    /** Those that clients know: derived tables that can be read, in place of builds. By name. */
    public Collection<LogicalTable> visibleTables() {
        return derived.inPlaceOfBuilds(tables());
    }

    public @Nullable DerivedTable derived(String name) {
        return derived.get(name);
    }

    public Collection<DerivedTable> derivedTables() {
        return derived.all();
    }

    /** By derived table whose rule has been removed: the physical tables that it has left. */
    public Map<String, List<PhysicalTable>> abandoned() {
        return objects.abandoned();
    }

    /** The tables that exist or have a rule, by name. A derived table is there as its builds. */
    public Collection<LogicalTable> tables() {
        return Collections.unmodifiableCollection(tables.values());
    }

    public @Nullable View view(String name) {
        return objects.views().get(name);
    }

    public boolean hasViews() {
        return !objects.views().isEmpty();
    }

    public @Nullable Routine routine(Routine.Kind kind, String name) {
        return objects.routines().stream()
                .filter(routine -> routine.kind() == kind && routine.name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(null);
    }

    /** Those of any of a table's physical tables, by table. */
    public Map<String, Set<Routine>> triggers() {
        return objects.triggers();
    }

    /** What SHOW FULL TABLES calls a table that exists. */
    public String typeOf(String table) {
        return view(table) != null ? "VIEW" : objects.sequences().contains(table) ? "SEQUENCE" : "BASE TABLE";
    }

    /** Whether every shard has the same stored function of this name. */
    public boolean isOnEveryShard(String function) {
        return objects.functionsEverywhere().contains(function.toLowerCase(Locale.ROOT));
    }

    /** The names of a physical table's constraints and indexes that bear a {@linkplain ConstraintNames mark}. */
    Map<ConstraintNames.Marked, String> markedNames(PhysicalTable table) {
        return objects.markedNames().getOrDefault(table, Map.of());
    }

    /** By table. */
    public Map<String, Drift> drift() {
        return objects.drift();
    }

    /** Whether an unsharded table of this name could be mistaken for a physical table of another. */
    public boolean isReserved(String name) {
        if (BuildName.numberIn(name) > 0) {
            return rule.ruleOf(name) == null;
        }
        String owner = owners.get(name.toLowerCase(Locale.ROOT));
        return owner != null
                ? !owner.equals(name)
                : name.toLowerCase(Locale.ROOT).startsWith(GlobalIndex.PREFIX)
                        || GenerationNames.isMarked(name)
                        || isSlice(name.toLowerCase(Locale.ROOT));
    }

    /** Whether a split table has a period of this name, or may get one. */
    private boolean isSlice(String name) {
        String stem = Slice.stem(name);
        return stem != null && owners.containsKey(stem + Slice.Fixed.UNDATED.suffix(Period.DAY));
    }

    /** The columns that place a table's rows, whether or not it has been created; empty unless it is sharded. */
    public List<String> placingColumns(LogicalTable table) {
        return table.rule() instanceof TableRule.Sharded sharded ? placingColumns(sharded) : List.of();
    }

    private List<String> placingColumns(TableRule.Sharded table) {
        return Placement.columnNames(rule.layout(table.layout()), table);
    }

    /** The columns whose values the proxy compares: those that place rows or entries, and that find conflicts. */
    List<String> comparedColumns(String table, TableSchema schema) {
        if (!(rule.ruleOf(table) instanceof TableRule.Sharded sharded)) {
            return List.of();
        }
        List<String> placing = placingColumns(sharded);
        List<String> columns = new ArrayList<>(placing);
        for (IndexSpec spec : IndexSpec.all(sharded, schema, placing)) {
            columns.addAll(spec.columns());
            columns.addAll(IndexSpec.uniqueKeyColumns(schema));
        }
        return columns;
    }

    /** The unique keys of a definition that only a global index could enforce. */
    public List<List<String>> sharedKeys(LogicalTable table, TableSchema definition) {
        return table.rule() instanceof TableRule.Sharded sharded
                ? IndexSpec.sharedKeys(sharded, definition, placingColumns(sharded))
                : List.of();
    }

    /**
     * Why a table must not be created with this definition. A key collation that has not been learned yet orders the
     * layout's values by their bytes.
     */
    public Optional<String> objection(LogicalTable table, TableSchema definition) {
        if (table.rule() instanceof TableRule.Sharded sharded) {
            try {
                var unused = placement(
                        sharded,
                        (column, zone) -> KeyColumns.describe(definition, column, collations, zone),
                        List.of());
            } catch (RulesException unfit) {
                return Optional.of(String.valueOf(unfit.getMessage()));
            }
            for (String name : Iterables.concat(sharded.trusted())) {
                if (definition.column(name) == null) {
                    return Optional.of("it has no column '" + name + "', which its rule lists under trusted");
                }
            }
        }
        ColumnSchema id = definition.autoIncrement();
        if (id != null
                && table.rule().ids() == IdKind.SNOWFLAKE
                && !id.dataType().equals("bigint")) {
            return Optional.of("snowflake ids need a BIGINT column, and '" + id.name() + "' is " + id.dataType());
        }
        ColumnSchema uuid = table.rule().ids() == IdKind.UUID ? definition.uuidColumn() : null;
        if (table.rule().ids() == IdKind.UUID && uuid == null) {
            return Optional.of("uuid ids need exactly one CHAR(36), BINARY(16) or UUID column in the primary key");
        }
        List<String> generated = Stream.of(id, uuid)
                .filter(Objects::nonNull)
                .map(ColumnSchema::name)
                .toList();
        return Stream.concat(
                        sharedKeys(table, definition).stream()
                                .filter(key -> generated.stream()
                                        .noneMatch(name -> key.stream().anyMatch(name::equalsIgnoreCase)))
                                .flatMap(key -> IndexSpec.obstacle(definition, key).stream()
                                        .map(reason -> "the unique key on ("
                                                + String.join(
                                                        ", ",
                                                        Lists.transform(key, name -> name.isEmpty() ? "..." : name))
                                                + ") lacks the shard key, and no global index could enforce it: "
                                                + reason
                                                + ". List it under trusted if the application keeps it unique")),
                        objectionsToIndexes(table.rule(), definition))
                .findFirst();
    }

    private static Stream<String> objectionsToIndexes(TableRule table, TableSchema definition) {
        List<List<String>> declared = table instanceof TableRule.Sharded sharded ? sharded.indexes() : List.of();
        return declared.stream()
                .flatMap(columns -> IndexSpec.obstacleToDeclared(definition, columns).stream()
                        .map(reason ->
                                "it cannot have the global index on (" + String.join(", ", columns) + "): " + reason));
    }

    /** @param describe gets a zone for the column that only splits by date */
    private Placement placement(
            TableRule.Sharded table,
            BiFunction<String, @Nullable ZoneId, KeyColumn> describe,
            List<LocalDate> periods) {
        LayoutRule layout = rule.layout(table.layout());
        List<String> dealing = Placement.layoutColumns(layout, table);
        SplitRule split = table.split();
        return new Placement(
                name(),
                layout,
                table,
                column -> describe.apply(column, split == null || dealing.contains(column) ? null : split.zone()),
                periods);
    }
}
