package io.shardline.catalog;

import io.shardline.config.Rules;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.DatabaseObjects;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Slices;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of a plan as the router sees them at each stage, whichever stage the servers are in. */
record Stages(
        Topology before,
        Topology shadowed,
        Topology after,
        List<TableMove> tables,
        Map<PhysicalTable, PhysicalTable> fenced,
        Collection<Collation> collations) {
    /** @param recorded whether the servers' views and routines have followed the tables */
    static Stages of(RelocationPlan plan, Rules from, Rules to, Observation observation, boolean recorded)
            throws SQLException {
        Survey old = observation.survey(
                from, assumed(plan, table -> table.placed() ? table.before() : null, observation), false);
        Survey shadows = observation.survey(to, assumed(plan, RelocationPlan.Table::shadowed, observation), false);
        Survey last = observation.survey(to, assumed(plan, RelocationPlan.Table::after, observation), false);
        Catalog catalogBefore = catalog(old);
        Catalog catalogAfter = catalog(last);
        Map<String, DatabaseObjects> programs = (recorded ? catalogAfter : catalogBefore).objects();
        Set<TableName> moving =
                plan.tables().stream().map(RelocationPlan.Table::name).collect(Collectors.toSet());
        UnaryOperator<Catalog> withPrograms = catalog -> ProgramPlanner.withPrograms(
                catalog, programs, (database, view) -> ProgramPlanner.follows(database, view, moving));
        Topology before = Topology.tolerating(from, withPrograms.apply(catalogBefore));
        Topology shadowed = Topology.tolerating(to, withPrograms.apply(catalog(shadows)));

        List<TableMove> tables = new ArrayList<>();
        Map<PhysicalTable, PhysicalTable> fenced = new LinkedHashMap<>();
        for (RelocationPlan.Table table : plan.tables()) {
            TableName name = table.name();
            Function<Location, PhysicalTable> present = location -> physical(before, name, location);
            table.fence().forEach(rename -> fenced.put(present.apply(rename.from()), present.apply(rename.to())));
            if (!table.view()) {
                LogicalTable logical = Objects.requireNonNull(shadowed.database(name.database()))
                        .tableToDrop(name.table())
                        .withRetired();
                Set<Location> targets = Set.copyOf(table.targets());
                tables.add(new TableMove(
                        logical,
                        table.holders().stream().map(present).toList(),
                        table.sources().stream().map(present).toList(),
                        logical.physicalTables().stream()
                                .filter(part ->
                                        targets.contains(shadows.holdings().locate(part)))
                                .toList(),
                        logical.indexes().stream()
                                .filter(index -> table.built().contains(index.name()))
                                .toList()));
            }
        }
        return new Stages(
                before,
                shadowed,
                Topology.tolerating(to, withPrograms.apply(catalogAfter)),
                tables,
                fenced,
                last.collations());
    }

    boolean hasPeriodsOf(Topology present) {
        return tables().stream().allMatch(move -> periods(before(), move).equals(periods(present, move)));
    }

    private static Optional<?> periods(Topology topology, TableMove move) {
        return Optional.ofNullable(topology.database(move.database()))
                .map(database -> database.tableToDrop(move.table()).slices())
                .map(Slices::dated);
    }

    /** A proxy hears of no period that only the new rules give a table. */
    Set<PhysicalTable> readableShadows() {
        return tables().stream()
                .filter(move -> move.shadowed().slices() == null || keepsPeriods(move))
                .flatMap(move -> move.targets().stream())
                .collect(Collectors.toUnmodifiableSet());
    }

    private boolean keepsPeriods(TableMove move) {
        LogicalDatabase database = before().database(move.database());
        Placement placement = move.shadowed().placement();
        return database != null
                && placement != null
                && placement.hasPeriodsLike(database.tableToDrop(move.table()).placement());
    }

    private static Map<RecordedTable, Location> assumed(
            RelocationPlan plan,
            Function<RelocationPlan.Table, @Nullable RecordedTable> stage,
            Observation observation) {
        Holdings holdings = new Holdings(observation.servers());
        Map<RecordedTable, Location> assumed = new HashMap<>();
        for (RelocationPlan.Table table : plan.tables()) {
            RecordedTable recorded = stage.apply(table);
            Optional<Location> model = Stream.of(
                            table.holders(), table.after().placement().locations(), table.targets())
                    .flatMap(List::stream)
                    .filter(holdings::exists)
                    .findFirst();
            if (recorded != null && model.isPresent()) {
                assumed.put(recorded, model.get());
            }
        }
        return assumed;
    }

    private static Catalog catalog(Survey survey) {
        Map<TableName, String> problems = survey.misfits();
        survey.findings().forEach((name, finding) -> {
            if (finding instanceof Finding.Unrecorded && !survey.table(name).isUnsharded()) {
                problems.put(name, "its placement is not recorded yet");
            }
        });
        return survey.catalog(problems);
    }

    /** A source may lie in a schema that is no shard. */
    private static PhysicalTable physical(Topology topology, TableName name, Location location) {
        Shard shard = Stream.ofNullable(topology.database(name.database()))
                .flatMap(database -> database.shards().stream())
                .filter(location::isIn)
                .findFirst()
                .orElseGet(() -> new Shard(
                        name.database(),
                        location.server() + "." + location.schema(),
                        location.server(),
                        location.schema()));
        return new PhysicalTable(shard, location.table(), name.table());
    }
}
