package io.shardline.routing.schema;

import com.google.common.collect.Maps;
import io.shardline.config.IdKind;
import io.shardline.config.Slice;
import io.shardline.config.TableRule;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A table as clients see it. */
public final class LogicalTable {
    private final String database;
    private final boolean temporary;
    private final boolean derived;
    private final TableRule rule;
    private final List<PhysicalTable> physicalTables;
    private final @Nullable Slices slices;
    private final @Nullable TableSchema schema;
    private final @Nullable Placement placement;
    private final @Nullable String problem;
    private final List<GlobalIndex> indexes;
    private final List<GlobalIndex> completeIndexes;
    private final List<List<String>> unenforcedKeys;
    private final Map<String, KeyColumn> uniqueKeyColumns;

    LogicalTable(
            String database,
            TableRule rule,
            List<PhysicalTable> physicalTables,
            @Nullable Slices slices,
            @Nullable TableSchema schema,
            @Nullable Placement placement,
            @Nullable String problem,
            List<GlobalIndex> indexes,
            List<List<String>> sharedKeys,
            Map<String, KeyColumn> uniqueKeyColumns,
            boolean temporary) {
        this.temporary = temporary;
        this.derived = false;
        this.database = database;
        this.rule = rule;
        this.physicalTables = physicalTables;
        this.slices = slices;
        this.schema = schema;
        this.placement = placement;
        this.problem = problem;
        this.indexes = indexes;
        this.uniqueKeyColumns = uniqueKeyColumns;
        this.completeIndexes = indexes.stream().filter(GlobalIndex::complete).toList();
        this.unenforcedKeys = sharedKeys.stream()
                .filter(key -> completeIndexes.stream()
                        .noneMatch(index -> index.unique() && TableSchema.sameColumns(index.columns(), key)))
                .toList();
    }

    /** A build of a derived table, under the name that clients know. */
    LogicalTable(LogicalTable build, String name) {
        this.temporary = false;
        this.derived = true;
        this.database = build.database;
        this.rule = build.rule.named(name);
        this.physicalTables = build.physicalTables.stream()
                .map(part -> new PhysicalTable(part.shard(), part.name(), name, part.number()))
                .toList();
        this.slices = null;
        this.schema = build.schema;
        this.placement = build.placement;
        this.problem = build.problem;
        this.indexes = build.indexes;
        this.uniqueKeyColumns = build.uniqueKeyColumns;
        this.completeIndexes = build.completeIndexes;
        this.unenforcedKeys = build.unenforcedKeys;
    }

    /** A session's own table, which lies on one shard. */
    public static LogicalTable temporary(Shard shard, String name, @Nullable TableSchema schema) {
        return new LogicalTable(
                shard.database(),
                new TableRule.Unsharded(name, IdKind.SEGMENT, null),
                List.of(new PhysicalTable(shard, name, name)),
                null,
                schema,
                null,
                null,
                List.of(),
                List.of(),
                Map.of(),
                true);
    }

    public boolean isTemporary() {
        return temporary;
    }

    /** Whether it is a derived table as clients see it, which takes no writes. */
    public boolean isDerived() {
        return derived;
    }

    public String database() {
        return database;
    }

    public String name() {
        return rule.name();
    }

    public TableRule rule() {
        return rule;
    }

    public boolean isSharded() {
        return rule instanceof TableRule.Sharded;
    }

    public boolean isBroadcast() {
        return rule instanceof TableRule.Broadcast;
    }

    public boolean isUnsharded() {
        return rule instanceof TableRule.Unsharded;
    }

    /** Null if the table has not been created. */
    public @Nullable TableSchema schema() {
        return schema;
    }

    /** In the order of the placement's indexes; for a broadcast table, in the order of the database's shards. */
    public List<PhysicalTable> physicalTables() {
        return physicalTables;
    }

    /** Null unless it is split by date. Its physical tables then come and go from one topology to the next. */
    public @Nullable Slices slices() {
        return slices;
    }

    /** The physical tables that a schema change must reach. */
    public List<PhysicalTable> definedTables() {
        return slices == null ? physicalTables : slices.defined();
    }

    /** As if the retired periods that can come back were live: for moving or checking all its rows. */
    public LogicalTable withRetired() {
        if (slices == null || placement == null) {
            return this;
        }
        Slices kept = slices.having(Maps.filterValues(
                slices.dated(), slice -> !(slice instanceof Slice.Retired retired && retired.isDoomed())));
        return new LogicalTable(
                database,
                rule,
                kept.withRetired(),
                slices,
                schema,
                placement.having(List.copyOf(kept.dated().keySet())),
                problem,
                indexes,
                unenforcedKeys,
                uniqueKeyColumns,
                temporary);
    }

    /** Whether any of its physical tables goes by another name. */
    public boolean isRenamed() {
        return physicalTables.stream().anyMatch(table -> !table.name().equals(name()));
    }

    /** Whether a shard's own SQL finds all its rows under its name. */
    public boolean isWholeOn(Shard shard) {
        return !isSharded()
                && physicalTables.stream()
                        .anyMatch(table ->
                                table.shard().equals(shard) && table.name().equals(name()));
    }

    /** The physical table whose definition stands for this one's on a shard's server; null if it has none there. */
    public @Nullable PhysicalTable standIn(Shard home) {
        return physicalTables.stream()
                // A view must not name a build, which the next swap drops.
                .filter(table -> !derived && table.shard().server().equals(home.server()))
                .min(Comparator.comparing(table -> !table.shard().equals(home)))
                .orElse(null);
    }

    /** Null unless the table is sharded and created. */
    public @Nullable Placement placement() {
        return placement;
    }

    /** The global indexes that the table should have. */
    public List<GlobalIndex> indexes() {
        return indexes;
    }

    /** Those that route statements, and that every write must keep up. */
    public List<GlobalIndex> completeIndexes() {
        return completeIndexes;
    }

    /** The unique keys that lack a placing column, have no complete index, and are not trusted. */
    public List<List<String>> unenforcedKeys() {
        return unenforcedKeys;
    }

    /** A column of a unique key; null unless it has a key type and the table has global indexes. */
    public @Nullable KeyColumn uniqueKeyColumn(String name) {
        return uniqueKeyColumns.get(name);
    }

    /** Why the table cannot be served; null if it can. */
    public @Nullable String problem() {
        return problem;
    }

    @Override
    public String toString() {
        return database + "." + name();
    }
}
