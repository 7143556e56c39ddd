package io.shardline.routing.schema;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.shardline.config.DatabaseRule;
import io.shardline.config.LayoutRule;
import io.shardline.config.RulesException;
import io.shardline.config.SplitRule;
import io.shardline.config.TableGrid;
import io.shardline.config.TableRule;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.placement.PlacingColumns;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the logical tables of one database from their rules and what the servers hold. */
final class TableBuilder {
    private final DatabaseRule rule;
    private final Map<String, Shard> shards;
    private final Map<String, Collation> collations;
    private final Map<String, String> unusable;
    private final Set<String> completeIndexes;
    private final Map<String, List<String>> physicalNames;

    TableBuilder(DatabaseRule rule, Catalog catalog, Map<String, Shard> shards) {
        this.rule = rule;
        this.shards = shards;
        this.collations = catalog.collations();
        this.unusable = catalog.unusable().getOrDefault(rule.name(), Map.of());
        this.completeIndexes = catalog.completeIndexes().getOrDefault(rule.name(), Set.of());
        this.physicalNames = catalog.physicalNames().getOrDefault(rule.name(), Map.of());
    }

    /** Keeps what an earlier builder made from the same rules and names, if all else that {@link #build} reads is the same. */
    LogicalTable rebuild(TableRule listed, @Nullable TableSchema schema, LogicalTable built, TableBuilder earlier) {
        boolean same = Objects.equals(schema, built.schema())
                && Objects.equals(unusable.get(listed.name()), earlier.unusable.get(listed.name()))
                && collations.equals(earlier.collations)
                && built.indexes().stream()
                        .allMatch(index -> index.complete() == completeIndexes.contains(index.name()));
        return same ? built : build(listed, schema);
    }

    LogicalTable build(TableRule table, @Nullable TableSchema schema) {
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
                rule.name(),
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

    /** @param recorded their names, if those are not the ones that the rules give */
    List<PhysicalTable> physicalTables(TableRule table, @Nullable List<String> recorded) {
        String name = table.name();
        TableGrid grid =
                table instanceof TableRule.Sharded sharded ? new TableGrid(rule.layout(sharded.layout())) : null;
        List<Shard> places = grid != null
                ? IntStream.range(0, grid.tableCount())
                        .mapToObj(index -> shard(grid.shardOf(index)))
                        .toList()
                : table instanceof TableRule.Broadcast
                        ? List.copyOf(shards.values())
                        : List.of(shard(rule.defaultShard()));
        List<String> names = recorded != null
                ? recorded
                : grid != null ? grid.names(name) : Collections.nCopies(places.size(), name);
        Multiset<Shard> counts = HashMultiset.create(places);
        return IntStream.range(0, places.size())
                .mapToObj(index -> new PhysicalTable(
                        places.get(index), names.get(index), name, counts.count(places.get(index)) > 1 ? index : -1))
                .toList();
    }

    /** @param describe gets a zone for the column that only splits by date */
    private Placement placement(
            TableRule.Sharded table,
            BiFunction<String, @Nullable ZoneId, KeyColumn> describe,
            List<LocalDate> periods) {
        LayoutRule layout = rule.layout(table.layout());
        List<String> dealing = PlacingColumns.ofLayout(layout, table);
        SplitRule split = table.split();
        return new Placement(
                rule.name(),
                layout,
                table,
                column -> describe.apply(column, split == null || dealing.contains(column) ? null : split.zone()),
                periods);
    }

    List<String> placingColumns(TableRule.Sharded table) {
        return PlacingColumns.all(rule.layout(table.layout()), table);
    }

    /**
     * Throws {@link RulesException} if the table's layout cannot place rows of this definition. A key collation that has
     * not been learned yet orders the layout's values by their bytes.
     */
    void requirePlaceable(TableRule.Sharded table, TableSchema definition) {
        var unused = placement(
                table, (column, zone) -> KeyColumns.describe(definition, column, collations, zone), List.of());
    }

    Shard shard(String name) {
        return Objects.requireNonNull(shards.get(name), name);
    }
}
