package io.shardline.routing.schema;

import io.shardline.config.BuildName;
import io.shardline.config.DatabaseRule;
import io.shardline.config.IdKind;
import io.shardline.config.Period;
import io.shardline.config.RulesException;
import io.shardline.config.Slice;
import io.shardline.config.TableRule;
import io.shardline.protocol.ErrorCode;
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
import org.jspecify.annotations.Nullable;

/** A database as clients see it. */
public final class LogicalDatabase {
    private final DatabaseRule rule;
    private final DatabaseObjects objects;
    private final @Nullable String defaultCollation;
    private final Map<String, List<String>> physicalNames;
    private final Map<String, String> logicalNames;
    private final Map<String, Shard> shardsByName;
    private final List<Shard> shards;
    private final TableBuilder builder;
    private final Map<String, LogicalTable> tables = new TreeMap<>();

    /** The rules of its tables, with those of the builds that exist in place of each derived table's. */
    private final Map<String, TableRule> ruled;

    private final DerivedTables derived;

    /** By lower-case name, since a server may ignore the case of table names: the table that uses the name. */
    private final Map<String, String> owners;

    LogicalDatabase(DatabaseRule rule, Catalog catalog, @Nullable LogicalDatabase earlier) {
        this.rule = rule;
        this.objects = catalog.objects().getOrDefault(rule.name(), DatabaseObjects.NONE);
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
            this.builder = new TableBuilder(rule, catalog, shardsByName);
            ruled.forEach((name, listed) -> tables.put(
                    name, builder.rebuild(listed, schemas.get(name), earlier.tableToDrop(name), earlier.builder)));
        } else {
            this.logicalNames = new HashMap<>();
            this.owners = new HashMap<>();
            this.shardsByName = new LinkedHashMap<>();
            rule.shards()
                    .forEach((name, shard) -> shardsByName.put(
                            name, new Shard(rule.name(), name, shard.server(), shard.schema(), logicalNames)));
            this.shards = List.copyOf(shardsByName.values());
            this.builder = new TableBuilder(rule, catalog, shardsByName);
            for (TableRule listed : ruled.values()) {
                LogicalTable table = builder.build(listed, schemas.get(listed.name()));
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

    private void reserve(String name, LogicalTable table) {
        logicalNames.put(name, BuildName.without(table.name()));
        String owner = owners.put(name.toLowerCase(Locale.ROOT), table.name());
        if (owner != null && !owner.equals(table.name())) {
            throw new RulesException("Tables '" + owner + "' and '" + table.name() + "' of database '" + name()
                    + "' would both use the name '" + name + "'; rename one");
        }
    }

    private LogicalTable unlisted(String name, @Nullable TableSchema schema) {
        return builder.build(
                Objects.requireNonNullElseGet(
                        rule.ruleOf(name), () -> new TableRule.Unsharded(name, IdKind.SEGMENT, null)),
                schema);
    }

    /** A table's {@link LogicalTable#definedTables} by the names that the rules give, which resharding may have changed since. */
    public List<PhysicalTable> ruledTables(LogicalTable table) {
        Slices slices = table.slices();
        if (slices != null) {
            return slices.ruled().defined();
        }
        return physicalNames.containsKey(table.name())
                ? builder.physicalTables(table.rule(), null)
                : table.physicalTables();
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
        return builder.shard(rule.defaultShard());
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
        return table.rule() instanceof TableRule.Sharded sharded ? builder.placingColumns(sharded) : List.of();
    }

    /** The columns whose values the proxy compares: those that place rows or entries, and that find conflicts. */
    List<String> comparedColumns(String table, TableSchema schema) {
        if (!(rule.ruleOf(table) instanceof TableRule.Sharded sharded)) {
            return List.of();
        }
        List<String> placing = builder.placingColumns(sharded);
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
                ? IndexSpec.sharedKeys(sharded, definition, builder.placingColumns(sharded))
                : List.of();
    }

    /** Why a table must not be created with this definition. */
    public Optional<String> objection(LogicalTable table, TableSchema definition) {
        if (table.rule() instanceof TableRule.Sharded sharded) {
            try {
                builder.requirePlaceable(sharded, definition);
            } catch (RulesException unfit) {
                return Optional.of(String.valueOf(unfit.getMessage()));
            }
        }
        return Fitness.objection(table.rule(), definition, sharedKeys(table, definition));
    }
}
