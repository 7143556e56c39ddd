package io.shardline.catalog;

import com.google.common.collect.Iterables;
import io.shardline.config.Slice;
import io.shardline.routing.placement.Collation;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.schema.Catalog;
import io.shardline.routing.schema.DatabaseObjects;
import io.shardline.routing.schema.GenerationNames;
import io.shardline.routing.schema.GlobalIndex;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Slices;
import io.shardline.routing.schema.TableSchema;
import io.shardline.routing.schema.Topology;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds rules against the servers' holdings, and touches no server but to fetch collations. */
final class Survey {
    private final Holdings holdings;
    private final Topology topology;
    private final Map<String, Map<String, TableSchema>> tables = new HashMap<>();
    private final Map<String, String> defaultCollations = new HashMap<>();
    private final Map<String, Map<String, List<String>>> physicalNames = new HashMap<>();
    private final Map<String, Collation> collations;
    private final Map<TableName, Finding> findings = new LinkedHashMap<>();

    private final Map<TableName, Indexing> indexings = new LinkedHashMap<>();
    private final Map<TableName, String> objections = new LinkedHashMap<>();

    /** Names that the rules leave to unsharded tables, though what bears them belongs to another table. */
    private final Map<TableName, String> taken = new HashMap<>();

    /** @param ruled any topology of the rules, whatever its catalog was */
    Survey(Topology ruled, Servers servers, Holdings holdings, Collations knownCollations, boolean edit)
            throws SQLException {
        this.holdings = holdings;
        ruled.databases().forEach(this::collectDefinitions);
        collations = knownCollations.get(ruled.keyCollations(tables), servers);
        topology = ruled.next(
                ruled.rules(),
                new Catalog(tables, collations, defaultCollations, Map.of(), Map.of(), Map.of(), physicalNames));
        for (LogicalDatabase database : topology.databases()) {
            for (LogicalTable table : database.tables()) {
                examine(database, table, edit).ifPresent(finding -> findings.put(TableName.of(table), finding));
            }
        }
    }

    private void collectDefinitions(LogicalDatabase database) {
        Shard home = database.defaultShard();
        Set<String> names = new TreeSet<>(database.rule().tables().keySet());
        ServerState state = holdings.stateOf(home);
        SchemaListing listing = state == null ? null : state.schemas().get(home.schema());
        if (listing != null) {
            defaultCollations.put(database.name(), listing.collation());
            listing.viewsByName().keySet().stream()
                    .filter(name -> !database.isReserved(name))
                    .forEach(names::add);
        }
        holdings.records().keySet().stream()
                .filter(name -> name.database().equals(database.name()))
                .forEach(name -> names.add(name.table()));
        Builds.replaceDerived(names, database, holdings);
        Builds.abandoned(database, holdings)
                .keySet()
                .forEach(table -> taken.put(new TableName(database.name(), table), Builds.ABANDONED));

        Map<String, TableSchema> definitions = new HashMap<>();
        for (String table : names) {
            TableName name = new TableName(database.name(), table);
            Location whole = holdings.locate(home, table);
            Optional<TableName> owner = holdings.otherOwner(whole, name);
            if (database.isReserved(table)) {
                findings.put(
                        name, new Finding.Unusable("the rules give its name to a physical table of another table"));
            } else if (owner.isPresent()
                    && holdings.recordsOf(name).isEmpty()
                    && database.rule().ruleOf(table) == null) {
                taken.put(name, belongsTo(whole, owner.get()));
            } else {
                LogicalTable logical = database.tableToDrop(table);
                List<Location> named = collectNames(database, logical);
                Stream.of(
                                holdings.recordsOf(name).stream()
                                        .flatMap(record -> record.placement().locations().stream()),
                                named.stream(),
                                Stream.of(whole))
                        .flatMap(locations -> locations)
                        .flatMap(location -> holdings.definition(location).stream())
                        .findFirst()
                        .ifPresent(definition -> definitions.put(table, definition));
            }
        }
        tables.put(database.name(), definitions);
    }

    /** Notes the names that resharding has given a table's parts and entry tables, and gives the parts' locations. */
    private List<Location> collectNames(LogicalDatabase database, LogicalTable table) {
        TableName name = TableName.of(table);
        Map<String, List<String>> known = physicalNames.computeIfAbsent(database.name(), first -> new HashMap<>());
        Slices slices = table.slices();
        List<PhysicalTable> ruled =
                slices == null ? database.ruledTables(table) : slices.ruled().tables(Slice.Fixed.UNDATED);
        List<String> ruledNames = ruled.stream().map(PhysicalTable::name).toList();
        List<String> names = holdings.naming(name)
                .flatMap(placement -> placement.namesFor(database, table).stream())
                .findFirst()
                .orElse(ruledNames);
        if (slices != null) {
            known.put(table.name(), withPeriods(name, names));
        } else if (!names.equals(ruledNames)) {
            known.put(table.name(), names);
        }
        for (IndexRecord index : holdings.indexesOf(name)) {
            List<String> entryNames =
                    index.locations().stream().map(Location::table).toList();
            if (entryNames.stream().anyMatch(GenerationNames::isMarked)) {
                known.put(index.name(), entryNames);
            }
        }
        return IntStream.range(0, ruled.size())
                .mapToObj(index -> holdings.locate(ruled.get(index).shard(), names.get(index)))
                .toList();
    }

    /** The names of a split table's undated tables, and then of all that are recorded beside them. */
    private List<String> withPeriods(TableName table, List<String> undated) {
        Set<@Nullable String> stems = undated.stream().map(Slice::stem).collect(Collectors.toSet());
        return Stream.concat(
                        undated.stream(),
                        holdings.recordsOf(table).stream()
                                .flatMap(record -> record.placement().locations().stream())
                                .map(Location::table)
                                .distinct()
                                .filter(name -> stems.contains(Slice.stem(name)))
                                .sorted())
                .toList();
    }

    private Optional<Finding> examine(LogicalDatabase database, LogicalTable table, boolean edit) {
        TableName name = TableName.of(table);
        TablePlacement wanted = placementOf(table);
        List<Location> locations = wanted.locations();
        List<PlacementRecord> records = holdings.recordsOf(name);
        List<TablePlacement> displaced = displacedBy(table, wanted);
        for (Location location : displaced.isEmpty() ? locations : List.<Location>of()) {
            Optional<TableName> owner = holdings.otherOwner(location, name);
            if (owner.isPresent()) {
                return Optional.of(new Finding.Unusable(belongsTo(location, owner.get())));
            }
        }
        Optional<Location> stranger =
                records.isEmpty() ? PeriodTables.firstPeriodOf(table, holdings) : Optional.empty();
        if (stranger.isPresent()) {
            return Optional.of(
                    new Finding.Unusable(
                            stranger.get()
                                    + " is named like one of its periods, and was not made as one; rename it, or adopt such tables with 'table-function: interval' in place of 'split'"));
        }
        TableSchema definition = table.schema();
        if (definition == null) {
            return Optional.empty();
        }
        if (table.problem() != null) {
            return Optional.of(new Finding.Unusable(table.problem()));
        }

        indexings.put(name, Indexing.of(table, definition, wanted, holdings));
        if (edit) {
            database.objection(table, definition).ifPresent(objection -> objections.put(name, objection));
        }
        if (!displaced.isEmpty()) {
            displaced.forEach(part -> findings.remove(part.name()));
            return Optional.of(new Finding.Unrecorded(wanted, displaced));
        }
        if (records.isEmpty()) {
            Location whole = holdings.locate(database.defaultShard(), table.name());
            boolean wasUnsharded = holdings.exists(whole)
                    && (!locations.contains(whole)
                            || (edit && !locations.stream().allMatch(holdings::exists)));
            return Optional.of(
                    wasUnsharded
                            ? new Finding.Misplaced(
                                    new TablePlacement(name, TablePlacement.UNSHARDED, List.of(whole)),
                                    wanted,
                                    database.objection(table, definition))
                            : new Finding.Unrecorded(wanted, List.of()));
        }
        Set<String> current = new HashSet<>();
        for (PlacementRecord record : records) {
            if (record.placement().equals(wanted)) {
                current.add(record.serverId());
            } else if (!keepsRows(table, record.placement(), wanted)) {
                return Optional.of(
                        new Finding.Misplaced(record.placement(), wanted, database.objection(table, definition)));
            }
        }
        boolean upToDate = locations.stream()
                .filter(holdings::isKnown)
                .map(Location::serverId)
                .allMatch(current::contains);
        return upToDate ? Optional.empty() : Optional.of(new Finding.Outdated(wanted));
    }

    /** Empty unless some of a table's parts are recorded, each as an unsharded table, and there are others. */
    private List<TablePlacement> displacedBy(LogicalTable table, TablePlacement wanted) {
        if (table.isUnsharded()
                || holdings.recordsOf(wanted.name()).stream()
                        .anyMatch(record -> !record.placement().isUnsharded())) {
            return List.of();
        }
        List<PlacementRecord> records = wanted.locations().stream()
                .flatMap(part -> holdings.owner(part).stream())
                .flatMap(owner -> holdings.recordsOf(owner).stream())
                .toList();
        boolean found = records.containsAll(holdings.recordsOf(wanted.name()))
                && records.stream()
                        .allMatch(record -> record.placement().isUnsharded()
                                && record.fence() == PlacementRecord.Fence.NONE
                                && record.placement().name().database().equals(table.database()))
                && wanted.locations().stream()
                        .anyMatch(part ->
                                holdings.exists(part) && holdings.owner(part).isEmpty());
        return found ? records.stream().map(PlacementRecord::placement).toList() : List.of();
    }

    TablePlacement placementOf(LogicalTable table) {
        return TablePlacement.of(
                table, table.definedTables().stream().map(holdings::locate).toList());
    }

    private static boolean keepsRows(LogicalTable table, TablePlacement recorded, TablePlacement wanted) {
        Placement placement = table.placement();
        Slices slices = table.slices();
        // Periods come and go, and each lies beside the undated tables.
        int fixed = slices == null ? Integer.MAX_VALUE : slices.width();
        return placement != null
                && Iterables.elementsEqual(
                        Iterables.limit(recorded.locations(), fixed), Iterables.limit(wanted.locations(), fixed))
                && placement.keepsRowsOf(recorded.function());
    }

    private static String belongsTo(Location location, TableName owner) {
        return location + " is recorded as a physical table of " + owner;
    }

    Topology topology() {
        return topology;
    }

    Holdings holdings() {
        return holdings;
    }

    Map<TableName, Finding> findings() {
        return findings;
    }

    /** Why each of these tables cannot be served under these rules, whatever is recorded. */
    Map<TableName, String> misfits() {
        Map<TableName, String> reasons = new HashMap<>();
        findings.forEach((name, finding) -> {
            if (finding instanceof Finding.Misplaced misplaced) {
                reasons.put(name, misplaced.reason());
            } else if (finding instanceof Finding.Unusable unusable) {
                reasons.put(name, unusable.reason());
            }
        });
        return reasons;
    }

    /** Why each of these tables could not have been created under its rule. Only for an edit. */
    Map<TableName, String> objections() {
        return objections;
    }

    /** Whether a table goes by names that its rule does not give. */
    boolean hasOwnNames(TableName table) {
        if (!physicalNames.getOrDefault(table.database(), Map.of()).containsKey(table.table())) {
            return false;
        }
        Slices slices = table(table).slices();
        return slices == null || slices.hasOwnNames();
    }

    LogicalDatabase databaseOf(TableName table) {
        return Objects.requireNonNull(topology.database(table.database()));
    }

    LogicalTable table(TableName name) {
        return databaseOf(name).tableToDrop(name.table());
    }

    List<GlobalIndex> wantedIndexes(TableName table) {
        Indexing indexing = indexings.get(table);
        return indexing == null ? List.of() : indexing.wanted();
    }

    /** Of the tables that lie where the rules say. */
    List<Indexing> indexings() {
        return indexings.values().stream()
                .filter(table -> {
                    Finding finding = findings.get(table.placement().name());
                    return finding == null || finding instanceof Finding.Outdated;
                })
                .toList();
    }

    Collection<Collation> collations() {
        return collations.values();
    }

    /** The catalog in which these tables, and those that a fence or another table's record covers, are not served. */
    Catalog catalog(Map<TableName, String> problems) {
        Map<TableName, String> reasons = new HashMap<>(taken);
        reasons.putAll(problems);
        holdings.records().forEach((name, copies) -> {
            if (copies.stream().anyMatch(copy -> copy.fence() != PlacementRecord.Fence.NONE)) {
                reasons.put(name, "its layout or its indexes are being changed, which takes a moment");
            }
        });
        Map<String, DatabaseObjects> objects = Inventory.of(topology, holdings);
        objects.forEach((database, found) -> found.drift().forEach((table, drift) -> {
            TableName name = new TableName(database, table);
            if (drift.isHalfTruncated() && !wantedIndexes(name).isEmpty()) {
                reasons.putIfAbsent(
                        name,
                        "a TRUNCATE of it is unfinished, so its global indexes may name rows that are gone; repeat the TRUNCATE");
            }
        }));
        Map<String, Map<String, String>> unusable = new HashMap<>();
        reasons.forEach((name, reason) -> unusable.computeIfAbsent(name.database(), database -> new HashMap<>())
                .put(name.table(), reason));
        Map<String, Set<String>> complete = indexings().stream()
                .collect(Collectors.groupingBy(
                        table -> table.placement().name().database(),
                        Collectors.flatMapping(Indexing::completeNames, Collectors.toSet())));
        return new Catalog(tables, collations, defaultCollations, unusable, complete, objects, physicalNames);
    }
}
