package io.shardline.catalog;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shardline.catalog.TableMoves.Origin;
import io.shardline.config.Rules;
import io.shardline.config.RulesException;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.schema.GenerationNames;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a {@link RelocationPlan} from the servers' last reading, and writes nothing. */
final class RelocationPlanner {
    private final Observation observation;
    private final Servers servers;
    private final Rules to;
    private final List<SourceTable> sources;
    private final @Nullable RelocationPlan earlier;
    private final Survey before;
    private final Holdings holdings;
    private final Map<TableName, Origin> origins = new LinkedHashMap<>();

    /** The unsharded tables that are sources of another. */
    private final Set<TableName> absorbed = new HashSet<>();

    /** @param earlier the plan that is made again, whose tables need not have their rows checked again */
    RelocationPlanner(
            Observation observation, Rules from, Rules to, List<SourceTable> sources, @Nullable RelocationPlan earlier)
            throws SQLException {
        this.observation = observation;
        this.servers = observation.servers();
        this.to = to;
        this.sources = sources;
        this.earlier = earlier;
        RelocationChecks.checkServers(from, to, servers);
        this.before = observation.survey(from, Map.of(), false);
        this.holdings = before.holdings();
        Map<TableName, String> misfits = before.misfits();
        for (LogicalDatabase database : before.topology().databases()) {
            for (LogicalTable table : database.tables()) {
                if (table.schema() != null && !misfits.containsKey(TableName.of(table))) {
                    origins.put(TableName.of(table), originOf(table));
                }
            }
        }
        Builds.checkMove(origins.keySet(), to);
        sources.stream()
                .collect(Collectors.groupingBy(
                        source -> new TableName(source.database(), source.logicalName()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach(this::addSources);
    }

    private Origin originOf(LogicalTable table) throws SQLException {
        TableName name = TableName.of(table);
        Map<Location, String> parts = new LinkedHashMap<>();
        List<PhysicalTable> defined = table.definedTables();
        List<PhysicalTable> ruled = before.databaseOf(name).ruledTables(table);
        for (int index = 0; index < ruled.size(); index++) {
            parts.put(holdings.locate(defined.get(index)), ruled.get(index).name());
        }
        TablePlacement placement = before.placementOf(table);
        List<IndexRecord> indexes = table.indexes().stream()
                .map(index -> Indexing.recordOf(index, name, holdings))
                .filter(index -> holdings.indexesOf(name).contains(index) && holdings.isWhole(index, placement))
                .toList();
        boolean placed = !(before.findings().get(name) instanceof Finding.Unrecorded) || liesAsRuled(placement);
        if (!placed) {
            parts.keySet().removeIf(part -> !holdings.exists(part));
        }
        return new Origin(placed ? table : null, new RecordedTable(placement, indexes), parts);
    }

    /** For a table without a record. One with stray rows has them all placed anew. */
    private boolean liesAsRuled(TablePlacement placement) throws SQLException {
        TableName name = placement.name();
        if (new Ledger(servers, before).mayRecord(placement)) {
            return true;
        }
        if (sources.stream().anyMatch(source -> name.equals(new TableName(source.database(), source.logicalName())))) {
            return false;
        }
        if (earlier != null) {
            return earlier.tables().stream().noneMatch(table -> table.name().equals(name) && !table.placed());
        }
        FoundTable found = new FoundTable(name, before, servers);
        Optional<String> fault = found.faultOfTables();
        Optional<String> stray = fault.isPresent() ? fault : found.faultOfRows();
        if (fault.isPresent() || (stray.isPresent() && before.table(name).isBroadcast())) {
            throw RelocationChecks.refusal(name, stray.orElseThrow());
        }
        return stray.isEmpty();
    }

    private void addSources(TableName name, List<SourceTable> tables) {
        Origin own = origins.get(name);
        if (own != null && own.isSplit()) {
            throw RelocationChecks.refusal(
                    name,
                    "it is split by date already, so it can have no other sources; drop it first, or use INSERT ... SELECT");
        }
        if (own != null && own.holders().size() < own.parts().size()) {
            throw RelocationChecks.refusal(name, "it is a broadcast table already, so it can have no other sources");
        }
        Map<Location, String> parts = new LinkedHashMap<>(own == null ? Map.of() : own.parts());
        for (SourceTable source : tables) {
            Location location =
                    holdings.locate(new Shard(name.database(), "", source.server(), source.schema()), source.table());
            if (holdings.definition(location)
                    .filter(definition -> !definition.view())
                    .isEmpty()) {
                throw RelocationChecks.refusal(
                        name, "its source " + location + " is no table on a server of the rules");
            }
            // On a default shard it has been served as a table of its own, which ends here.
            for (Origin other : List.copyOf(origins.values())) {
                TableName owner = other.recorded().placement().name();
                if (!owner.equals(name) && other.parts().containsKey(location)) {
                    if (other.table() == null || !other.table().isUnsharded()) {
                        throw RelocationChecks.refusal(name, "its source " + location + " is a part of " + owner);
                    }
                    origins.remove(owner);
                    absorbed.add(owner);
                }
            }
            parts.putIfAbsent(location, source.table());
        }
        origins.put(
                name,
                new Origin(
                        null,
                        new RecordedTable(
                                new TablePlacement(name, "sources", List.copyOf(parts.keySet())),
                                own == null ? List.of() : own.recorded().indexes()),
                        parts));
    }

    private long lastGeneration() throws SQLException {
        long last = 0;
        for (Link link : servers.ruled()) {
            last = Math.max(last, RelocationRecord.lastGeneration(link.jdbc()));
        }
        return last;
    }

    /** A number above every one that a plan or a table's name on these servers has. */
    private long unusedGeneration() throws SQLException {
        long last = lastGeneration();
        long named = servers.states().stream()
                .flatMap(state -> state.schemas().values().stream())
                .flatMap(schema -> schema.viewsByName().keySet().stream())
                .mapToLong(GenerationNames::generationOf)
                .max()
                .orElse(0);
        // A move gives the number after its own to the tables that it fences.
        return Math.max(last == 0 ? 0 : last + 1, named) + 1;
    }

    /**
     * The earlier plan with the views, routines, foreign keys and periods of now, if its tables are still the same.
     *
     * @param missing periods that the copy has met rows of
     */
    RelocationPlan planAgain(@Nullable MissingPeriods missing) throws SQLException {
        RelocationPlan known = Objects.requireNonNull(earlier);
        RelocationPlan fresh = plan(
                known.generation(),
                known.mark(),
                known.reverses(),
                MovingPeriods.of(servers, known.tables().stream().map(RelocationPlan.Table::after), missing),
                index -> known.tables().stream()
                        .anyMatch(table -> table.shadowed().indexes().contains(index)));
        Set<RelocationPlan.Table> changed = Sets.symmetricDifference(undated(known), undated(fresh));
        Set<Location> made = Set.copyOf(known.shadows());
        for (RelocationPlan.Table table : fresh.tables()) {
            if (!table.targets().stream()
                    .filter(made::contains)
                    .allMatch(target -> RelocationChecks.isLike(
                            holdings, target, table.holders().get(0)))) {
                throw changedSince(table);
            }
        }
        for (RelocationPlan.Table table : changed) {
            if (!table.view()) {
                throw changedSince(table);
            }
        }
        return fresh;
    }

    private static Set<RelocationPlan.Table> undated(RelocationPlan plan) {
        return plan.tables().stream().map(RelocationPlan.Table::undated).collect(Collectors.toSet());
    }

    private static RulesException changedSince(RelocationPlan.Table table) {
        return RelocationChecks.refusal(
                table.name(),
                "it or one of its shadows was created, altered or dropped since the move began; cancel the move, and run it again");
    }

    RelocationPlan plan() throws SQLException {
        long generation = unusedGeneration();
        return plan(generation, generation, 0, MovingPeriods.ofRows(servers), index -> true);
    }

    /** The way back from a recorded move, to the tables that it fenced and the indexes that they had. */
    RelocationPlan planReversal(RelocationPlan forward) throws SQLException {
        for (RelocationPlan.Table table : forward.tables()) {
            if (!table.placed()) {
                throw new RulesException(
                        "table " + table.name() + " cannot go back, since no rule says where its rows lay");
            }
        }
        long generation = lastGeneration() == forward.generation() ? forward.generation() + 1 : unusedGeneration();
        RelocationPlan back = plan(
                generation,
                forward.mark() + 1,
                forward.generation(),
                MovingPeriods.of(servers, forward.tables().stream().map(RelocationPlan.Table::before), null),
                index -> forward.tables().stream()
                        .flatMap(table -> table.before().indexes().stream())
                        .anyMatch(old -> old.name().equals(index.name())));
        Set<Location> fenced = Set.copyOf(forward.retired());
        return back.tables().stream().allMatch(table -> holdsRows(table, fenced))
                ? back.withShadowsHoldingRows()
                : back;
    }

    /** A period that has come since the cutover has no old tables, and the log has all its rows. */
    private boolean holdsRows(RelocationPlan.Table table, Set<Location> fenced) {
        Set<Location> fixed = table.undated().shadows().collect(Collectors.toSet());
        Predicate<Location> old = shadow -> fixed.contains(shadow) || fenced.contains(shadow);
        return table.shadows().filter(old).allMatch(holdings::exists)
                && table.targets().stream()
                        .filter(old)
                        .allMatch(target -> RelocationChecks.isLike(
                                holdings, target, table.holders().get(0)));
    }

    /** @param buildable whether a missing index, given by its shadows, is to be built */
    private RelocationPlan plan(
            long generation, long mark, long reverses, MovingPeriods periods, Predicate<IndexRecord> buildable)
            throws SQLException {
        for (TableName name : origins.keySet()) {
            if (!to.databases().containsKey(name.database())) {
                throw RelocationChecks.refusal(
                        name,
                        "its database is not in the new rules; keep the database under its name, or drop its tables first");
            }
        }
        Survey after = observation.survey(
                to,
                origins.values().stream().collect(Collectors.toMap(Origin::recorded, RelocationPlanner::model)),
                true);
        // What the new rules adopt in place does not move.
        for (Finding finding : after.findings().values()) {
            if (finding instanceof Finding.Unrecorded found) {
                found.displaced().forEach(part -> origins.remove(part.name()));
            }
        }

        RelocationChecks checks = new RelocationChecks(before, after, servers, earlier == null);
        checks.checkFit(origins.keySet(), absorbed);
        Map<TableName, RelocationPlan.Table> all = new LinkedHashMap<>();
        for (Map.Entry<TableName, Origin> origin : origins.entrySet()) {
            LogicalTable table = after.table(origin.getKey());
            List<PhysicalTable> ruled = table.slices() == null
                    ? after.databaseOf(origin.getKey()).ruledTables(table)
                    : periods.tables(origin.getValue(), table);
            all.put(origin.getKey(), new TableMoves(origin.getValue(), ruled, after, mark, buildable).plan());
        }
        Set<TableName> moving = all.values().stream()
                .filter(table -> !table.before().equals(table.after()))
                .map(RelocationPlan.Table::name)
                .collect(Collectors.toCollection(HashSet::new));
        for (RelocationPlan.Table table : all.values()) {
            if (moving.contains(table.name())) {
                MovingPeriods.check(Objects.requireNonNull(origins.get(table.name())), after.table(table.name()));
                checks.checkMove(table);
            }
        }
        KeyPlanner keys = new KeyPlanner(after, servers, all, moving);
        List<ForeignKeyPart> parts = keys.plan();
        List<RelocationPlan.Table> tables = all.values().stream()
                .filter(table -> moving.contains(table.name()) || keys.concerns(table.name()))
                .toList();
        Survey last = observation.survey(
                to,
                Maps.transformValues(
                        Maps.uniqueIndex(tables, RelocationPlan.Table::after),
                        table -> table.holders().get(0)),
                false);
        ProgramPlanner programs = new ProgramPlanner(before, last, servers, moving);
        List<ProgramStatement> routines = programs.routines();
        List<ProgramStatement> handover = programs.handover();

        Set<String> involved = new TreeSet<>();
        tables.forEach(
                table -> Stream.concat(table.before().locations(), table.after().locations())
                        .forEach(location -> involved.add(location.server())));
        Stream.concat(routines.stream(), handover.stream()).forEach(statement -> involved.add(statement.server()));
        if (involved.isEmpty()) {
            involved.addAll(to.servers().keySet());
        }
        boolean shadowsHoldRows = earlier != null && earlier.shadowsHoldRows();
        return new RelocationPlan(
                generation, mark, reverses, involved, sources, shadowsHoldRows, tables, parts, routines, handover);
    }

    private static Location model(Origin origin) {
        return origin.holders().get(0);
    }
}
