package io.shardline.catalog;

import io.shardline.config.BuildName;
import io.shardline.config.ReshardNeededException;
import io.shardline.config.RulesException;
import io.shardline.routing.schema.TableSchema;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives empty tables a new placement or new indexes, in two rounds so that no write can slip in between: first a fence withdraws them
 * from every proxy; once all have acknowledged it, and the tables are still empty, they are created in their new
 * places. Runs under the catalog lock.
 */
final class Relayout {
    private static final Logger LOG = LoggerFactory.getLogger(Relayout.class);

    /** Lets a write that was sent just before its proxy saw the fence reach the server. */
    private static final Duration IN_FLIGHT = Duration.ofMillis(100);

    private static final String ATTACHMENTS = """
            SELECT (SELECT COUNT(*) FROM information_schema.triggers
                    WHERE event_object_schema = ? AND event_object_table = ?)
                 + (SELECT COUNT(*) FROM information_schema.referential_constraints
                    WHERE constraint_schema = ? AND ? IN (table_name, referenced_table_name))""";

    private final Servers servers;
    private final Holdings holdings;
    private final Ledger ledger;
    private final List<Finding.Misplaced> moves;

    Relayout(Servers servers, Holdings holdings, Ledger ledger, List<Finding.Misplaced> moves) {
        this.servers = servers;
        this.holdings = holdings;
        this.ledger = ledger;
        this.moves = moves;
    }

    /** For those of these tables that lack a global index and are empty. */
    static Relayout forIndexes(Set<TableName> tables, Servers servers, Survey survey) throws SQLException {
        Ledger ledger = new Ledger(servers, survey);
        List<Finding.Misplaced> moves = new ArrayList<>();
        for (Indexing table : survey.indexings()) {
            if (tables.contains(table.placement().name())
                    && !table.missing().isEmpty()
                    && table.problem().isEmpty()
                    && ledger.isKnownEmpty(table.placement())) {
                moves.add(Finding.Misplaced.inPlace(table.placement()));
            }
        }
        return new Relayout(servers, survey.holdings(), ledger, moves);
    }

    /** What keeps a table in its place. If that is its {@code rows}, resharding can move it. */
    record Obstacle(String remedy, boolean rows) {
        static Optional<Obstacle> of(String remedy) {
            return Optional.of(new Obstacle(remedy, false));
        }

        RulesException toRejection(Finding.Misplaced move) {
            TableName name = move.recorded().name();
            BuildName build = BuildName.parse(name.table());
            String message = "table " + (build == null ? name : new TableName(name.database(), build.table()))
                    + " would be stranded: " + move.reason() + ". " + remedy
                    + (build == null ? "" : ". To build it anew, remove its rule, DROP TABLE it, and add the new rule");
            return rows ? new ReshardNeededException(message) : new RulesException(message);
        }
    }

    /** Why the table must keep its placement, with the remedy; empty if it may move. */
    static Optional<Obstacle> obstacle(Finding.Misplaced move, Servers servers, Holdings holdings, Ledger ledger)
            throws SQLException {
        List<Location> old = move.recorded().locations();
        if (old.stream()
                .anyMatch(location ->
                        holdings.definition(location).filter(TableSchema::view).isPresent())) {
            return Obstacle.of("It is a view, which cannot be moved: drop it first");
        }
        Set<Location> all = new LinkedHashSet<>(old);
        all.addAll(move.wanted().locations());
        Optional<Location> withRows = ledger.firstWithRows(all);
        if (withRows.isPresent()) {
            return Optional.of(new Obstacle(
                    "There are rows in " + withRows.get()
                            + ", and an edit moves only an empty table: undo this part of it, or apply it with 'shardline reshard run'",
                    true));
        }
        if (move.unfit().isPresent()) {
            return Obstacle.of("It is empty, but " + move.unfit().get());
        }
        Location model = all.stream().filter(holdings::exists).findFirst().orElseThrow();
        for (Location location : all.stream().filter(holdings::exists).toList()) {
            if (!definedAlike(holdings, model, location)) {
                return Obstacle.of(location + " is defined differently from the rest: drop the table first");
            }
            Object[] names = {location.schema(), location.table(), location.schema(), location.table()};
            if (servers.holding(location).number(ATTACHMENTS, names) > 0) {
                return Obstacle.of("It has triggers or foreign keys, which cannot be moved: drop them first");
            }
        }
        return Optional.empty();
    }

    static boolean definedAlike(Holdings holdings, Location one, Location other) {
        return holdings.definition(one)
                .map(Relayout::outline)
                .equals(holdings.definition(other).map(Relayout::outline));
    }

    /** Leaves out defaults, since MySQL rewords an expression each time that it is printed and read back. */
    private static List<?> outline(TableSchema definition) {
        return List.of(
                definition.uniqueKeys(),
                definition.columns().stream()
                        .map(column -> Arrays.asList(column.name(), column.columnType(), column.collation()))
                        .toList());
    }

    /** Takes the next round. False if it must be called again once the proxies have polled and acknowledged. */
    boolean advance() throws SQLException {
        if (!fence()) {
            return false;
        }
        if (!moves.isEmpty()) {
            complete();
        }
        return true;
    }

    /** Raises the fences that do not stand yet, and tells whether every proxy has withdrawn all the tables. */
    private boolean fence() throws SQLException {
        boolean withdrawn = true;
        Set<String> serverIds = new HashSet<>();
        for (Finding.Misplaced move : moves) {
            Set<String> fenced = holdings.recordsOf(move.recorded().name()).stream()
                    .filter(record -> record.fence() == PlacementRecord.Fence.STANDING)
                    .map(PlacementRecord::serverId)
                    .collect(Collectors.toSet());
            if (!fenced.containsAll(move.recorded().serverIds())) {
                ledger.record(move.recorded(), true);
                withdrawn = false;
            }
            serverIds.addAll(move.recorded().serverIds());
        }
        for (String serverId : serverIds) {
            withdrawn = withdrawn && Readers.lagging(servers.withId(serverId)).isEmpty();
        }
        return withdrawn;
    }

    /** Nothing is dropped before every table is recorded in its new places, so a failure leaves each one whole. */
    private void complete() throws SQLException {
        awaitWritesInFlight();
        for (Finding.Misplaced move : moves) {
            if (ledger.firstWithRows(move.recorded().locations()).isPresent()) {
                throw new RulesException(
                        "table " + move.recorded().name() + " got rows while its layout was being changed");
            }
        }
        for (Finding.Misplaced move : moves) {
            Location model = Stream.concat(move.recorded().locations().stream(), move.wanted().locations().stream())
                    .filter(holdings::exists)
                    .findFirst()
                    .orElseThrow();
            ledger.createMissing(move.wanted(), model);
        }
        for (Finding.Misplaced move : moves) {
            ledger.establish(move.wanted());
            Set<String> holders = move.wanted().serverIds();
            for (String serverId : move.recorded().serverIds()) {
                if (!holders.contains(serverId)) {
                    ledger.forget(serverId, move.recorded().name());
                }
            }
            LOG.info("Set up the empty table {} as its rule says", move.wanted().name());
        }
        moves.forEach(this::dropAbandonedTables);
    }

    private static void awaitWritesInFlight() throws SQLException {
        try {
            Thread.sleep(IN_FLIGHT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("the proxy is stopping", e);
        }
    }

    private void dropAbandonedTables(Finding.Misplaced move) {
        Set<Location> kept = Set.copyOf(move.wanted().locations());
        for (Location location : move.recorded().locations()) {
            try {
                if (!kept.contains(location)
                        && ledger.firstWithRows(List.of(location)).isEmpty()) {
                    servers.holding(location).execute("DROP TABLE IF EXISTS " + location.sql());
                    ShardlineSchema.advanceGeneration(servers.holding(location));
                }
            } catch (SQLException e) {
                LOG.warn(
                        "The empty table {} is no longer used, but could not be dropped: {}", location, e.getMessage());
            }
        }
    }
}
