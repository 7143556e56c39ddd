package io.shardline.catalog;

import io.shardline.config.Slice;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Every name that a {@link Relocation} reads or writes. It is stored as JSON, so the names of these records' components,
 * and of those that they hold, are a stored format.
 *
 * @param mark the number in the names of its shadows; the tables that it fences get the next
 * @param reverses the generation of the move that it goes back on; 0 for none
 * @param servers those that take part, by name
 * @param shadowsHoldRows whether its shadows are the tables that the move before it fenced
 * @param keys the foreign keys from and to the tables, as they are to be afterwards
 * @param programs what makes the routines fit the new rules, and may run at any time
 * @param handover what makes the views fit, and takes both from a default shard that is given up
 */
record RelocationPlan(
        long generation,
        long mark,
        long reverses,
        Set<String> servers,
        List<SourceTable> sources,
        boolean shadowsHoldRows,
        List<Table> tables,
        List<ForeignKeyPart> keys,
        List<ProgramStatement> programs,
        List<ProgramStatement> handover) {
    record Rename(Location from, Location to) {}

    /**
     * One table or view, with lists as in {@link TableMove}.
     *
     * @param placed false if no rule says where its rows lie now
     * @param shadowed like {@code after}, by the names that hold until the cutover
     * @param built the names of the indexes whose entry tables are shadows
     * @param retired what the fence does to the tables that are given up
     * @param renamed what it does to tables that stay
     * @param finals the renames after the commit point
     */
    record Table(
            boolean view,
            boolean placed,
            RecordedTable before,
            RecordedTable shadowed,
            RecordedTable after,
            List<Location> holders,
            List<Location> sources,
            List<Location> targets,
            List<String> built,
            List<Rename> retired,
            List<Rename> renamed,
            List<Rename> finals) {
        TableName name() {
            return after.placement().name();
        }

        Stream<Rename> fence() {
            return Stream.concat(retired.stream(), renamed.stream());
        }

        /** The tables that the move creates. */
        Stream<Location> shadows() {
            return Stream.concat(
                    targets.stream(),
                    shadowed.indexes().stream()
                            .filter(index -> built.contains(index.name()))
                            .flatMap(index -> index.locations().stream()));
        }

        boolean isSplit() {
            return before.placement().isSplit() || after.placement().isSplit();
        }

        /** Without what changes as periods come. */
        Table undated() {
            if (!isSplit()) {
                return this;
            }
            Set<Location> dated = Stream.of(before, shadowed, after)
                    .map(RecordedTable::placement)
                    .filter(TablePlacement::isSplit)
                    .flatMap(placement -> placement.locations().stream())
                    .filter(part -> !Slice.isUndated(part.table()))
                    .collect(Collectors.toSet());
            UnaryOperator<List<Location>> parts =
                    all -> all.stream().filter(part -> !dated.contains(part)).toList();
            UnaryOperator<List<Rename>> renames = all ->
                    all.stream().filter(each -> !dated.contains(each.from())).toList();
            UnaryOperator<RecordedTable> table =
                    whole -> new RecordedTable(whole.placement().undated(), whole.indexes());
            return new Table(
                    view,
                    placed,
                    table.apply(before),
                    table.apply(shadowed),
                    table.apply(after),
                    parts.apply(holders),
                    parts.apply(sources),
                    parts.apply(targets),
                    built,
                    renames.apply(retired),
                    renames.apply(renamed),
                    finals);
        }

        /** The name that a shadow, or a table that stays, ends up with. */
        Location finalName(Location shadow) {
            return after.placement()
                    .locations()
                    .get(shadowed.placement().locations().indexOf(shadow));
        }
    }

    RelocationPlan withShadowsHoldingRows() {
        return new RelocationPlan(generation, mark, reverses, servers, sources, true, tables, keys, programs, handover);
    }

    List<Rename> fence() {
        return tables.stream().flatMap(Table::fence).toList();
    }

    List<Location> shadows() {
        return tables.stream().flatMap(Table::shadows).toList();
    }

    /** The old tables, by the names that they have behind the fence. */
    List<Location> retired() {
        return tables.stream()
                .flatMap(table -> table.retired().stream())
                .map(Rename::to)
                .toList();
    }
}
