package io.shardline.catalog;

import com.google.common.collect.Iterators;
import io.shardline.catalog.RelocationPlan.Rename;
import io.shardline.config.Slice;
import io.shardline.routing.placement.Contents;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.GenerationNames;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out, from two rules for one table, which of its physical tables stay and what all the others are called. Those
 * that are given up take the next generation's names, so that they are the shadows of the way back.
 */
final class TableMoves {
    /**
     * A table as it is now.
     *
     * @param table null if no rule says where its rows lie
     * @param parts its physical tables, with the names that their rule gives them
     */
    record Origin(@Nullable LogicalTable table, RecordedTable recorded, Map<Location, String> parts) {
        List<Location> holders() {
            List<Location> all = List.copyOf(parts.keySet());
            if (isSplit()) {
                return all.stream().filter(part -> !Slice.isSpare(part.table())).toList();
            }
            return table != null && table.isBroadcast() ? all.subList(0, 1) : all;
        }

        boolean isSplit() {
            return table != null && table.slices() != null;
        }
    }

    private final Origin origin;
    private final LogicalTable table;
    private final LogicalDatabase database;
    private final List<PhysicalTable> ruled;
    private final Holdings holdings;
    private final long generation;

    /** For each physical table under the new rule, the present one that stays as it, or else its shadow. */
    private final List<Location> shadowed = new ArrayList<>();

    private final List<Location> targets = new ArrayList<>();
    private final Set<Location> staying = new LinkedHashSet<>();
    private final List<IndexRecord> indexes = new ArrayList<>();
    private final List<GlobalIndex> built = new ArrayList<>();

    /**
     * @param ruled the tables that the new rule gives it
     * @param buildable whether an index that is missing may be built
     */
    TableMoves(
            Origin origin,
            List<PhysicalTable> ruled,
            Survey survey,
            long generation,
            Predicate<IndexRecord> buildable) {
        TableName name = origin.recorded().placement().name();
        this.origin = origin;
        this.ruled = ruled;
        this.table = survey.table(name);
        this.database = survey.databaseOf(name);
        this.holdings = survey.holdings();
        this.generation = generation;
        matchTables();
        table.indexes().forEach(index -> matchIndex(index, buildable));
    }

    private void matchTables() {
        LogicalTable old = origin.table();
        Map<List<Object>, Location> present = new HashMap<>();
        boolean split = table.slices() != null;
        if (old != null && (split ? MovingPeriods.areKept(origin, table) : !origin.isSplit())) {
            Iterator<Contents> contents = Iterators.cycle(contents(old, table));
            origin.parts().keySet().forEach(part -> present.put(identity(part, contents.next()), part));
        }
        List<Contents> contents = contents(table, old == null ? table : old);
        for (int index = 0; index < ruled.size(); index++) {
            Location place = holdings.locate(ruled.get(index));
            Location kept = present.remove(identity(place, contents.get(index % contents.size())));
            shadowed.add(kept != null ? kept : marked(place, place.table(), generation, split));
            (kept != null ? staying : targets).add(shadowed.get(index));
        }
    }

    /** Equal for two tables that hold the same rows in the same schema. */
    private List<Object> identity(Location part, Contents contents) {
        String stem = table.slices() != null ? Objects.requireNonNull(Slice.stem(part.table())) : part.table();
        return List.of(part.named(part.table().substring(stem.length())), contents);
    }

    private static List<Contents> contents(LogicalTable table, LogicalTable other) {
        Placement placement = table.placement();
        return placement == null
                ? Collections.nCopies(table.physicalTables().size(), Contents.WHOLE)
                : placement.contents(Objects.requireNonNullElse(other.placement(), placement));
    }

    /** An entry holds its row's key and not its table, so it stays right wherever the row goes. */
    private void matchIndex(GlobalIndex index, Predicate<IndexRecord> buildable) {
        IndexRecord wanted = Indexing.recordOf(index, TableName.of(table), holdings);
        IndexRecord shadow = wanted.named(GenerationNames.of(index.name(), generation));
        Optional<IndexRecord> kept = origin.recorded().indexes().stream()
                .filter(old -> old.named("").equals(wanted.named("")))
                .findFirst();
        if (kept.isPresent()) {
            indexes.add(kept.get());
        } else if (buildable.test(shadow)) {
            indexes.add(shadow);
            built.add(index);
        }
    }

    RelocationPlan.Table plan() {
        List<Rename> retired = new ArrayList<>();
        origin.parts().forEach((part, ruledName) -> {
            if (!staying.contains(part)) {
                retired.add(new Rename(part, marked(part, ruledName, generation + 1, origin.isSplit())));
            }
        });
        List<Location> holders = origin.holders();
        LogicalTable old = origin.table();
        boolean whole = old != null && (old.isBroadcast() || (holders.size() == 1 && !staying.isEmpty()));
        List<Location> sources = whole
                ? (targets.isEmpty() ? List.of() : holders)
                : holders.stream().filter(part -> !staying.contains(part)).toList();
        Set<Location> toRename = toRename(!retired.isEmpty());
        for (IndexRecord index : origin.recorded().indexes()) {
            if (!indexes.contains(index)) {
                index.locations()
                        .forEach(entries ->
                                retired.add(new Rename(entries, marked(entries, index.name(), generation + 1, false))));
            }
        }

        List<Rename> renamed = new ArrayList<>();
        List<Rename> finals = new ArrayList<>();
        List<Location> after = new ArrayList<>();
        for (int index = 0; index < ruled.size(); index++) {
            Location part = shadowed.get(index);
            Location fenced = toRename.contains(part)
                    ? marked(part, ruled.get(index).name(), generation, origin.isSplit())
                    : part;
            Location last = table.isUnsharded() ? part.named(table.name()) : fenced;
            if (!fenced.equals(part)) {
                renamed.add(new Rename(part, fenced));
            }
            if (!last.equals(fenced)) {
                finals.add(new Rename(fenced, last));
            }
            after.add(last);
        }
        if (Objects.requireNonNull(table.schema()).view()) {
            RecordedTable remade = new RecordedTable(TablePlacement.of(table, after), List.of());
            return new RelocationPlan.Table(
                    true,
                    true,
                    origin.recorded(),
                    remade,
                    remade,
                    holders,
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of(),
                    List.of());
        }
        return new RelocationPlan.Table(
                false,
                old != null,
                origin.recorded(),
                new RecordedTable(TablePlacement.of(table, shadowed), indexes),
                new RecordedTable(TablePlacement.of(table, after), indexes),
                holders,
                sources,
                targets,
                built.stream().map(GlobalIndex::name).toList(),
                retired,
                renamed,
                finals);
    }

    /**
     * The tables that stay, and that a proxy with the old rules would nevertheless misuse. For a key that has moved it
     * looks in a table that has lost rows, and fails there; these are the mistakes that would go unnoticed.
     */
    private Set<Location> toRename(boolean anyRetired) {
        LogicalTable old = origin.table();
        if (old == null || staying.isEmpty() || table.isUnsharded()) {
            return Set.of();
        }
        if (table.isBroadcast()) {
            // A write goes to every copy that it knows, so one missing copy stops it. Routines read the default
            // shard's.
            return anyRetired || targets.isEmpty()
                    ? Set.of()
                    : Set.of(Collections.max(
                            staying,
                            Comparator.<Location, Boolean>comparing(copy -> !copy.isIn(database.defaultShard()))
                                    .thenComparing(Location::encode)));
        }
        Placement placement = old.placement();
        // It would find no rows for keys that had no table, and write rows without their entries in a new index.
        boolean missesKeys = placement != null && !placement.coversKeysOf(table.placement());
        boolean missesIndex = built.stream()
                .anyMatch(index -> old.completeIndexes().stream()
                        .noneMatch(kept -> kept.columns().equals(index.columns())
                                && kept.entryColumns().equals(index.entryColumns())));
        // It would add a period to a record that is being replaced, unless it sees a fence.
        boolean missesMove = origin.isSplit()
                && !anyRetired
                && !origin.recorded().equals(new RecordedTable(TablePlacement.of(table, shadowed), indexes));
        return missesKeys || missesIndex || missesMove ? staying : Set.of();
    }

    private static Location marked(Location place, String ruledName, long generation, boolean split) {
        return place.named(
                split ? GenerationNames.ofSlice(ruledName, generation) : GenerationNames.of(ruledName, generation));
    }
}
