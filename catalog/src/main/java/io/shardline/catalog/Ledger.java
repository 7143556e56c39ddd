package io.shardline.catalog;

import io.shardline.routing.schema.GlobalIndex;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Looks into physical tables and changes their records, under the catalog lock. */
final class Ledger {

    private final Servers servers;
    private final Survey survey;
    private final EntryTables entryTables;

    Ledger(Servers servers, Survey survey) {
        this.servers = servers;
        this.survey = survey;
        this.entryTables = new EntryTables(servers, survey.holdings());
    }

    /** Whether no row needs a check. An unsharded table has only one place for its rows, and a renamed one was placed alike, so theirs are trusted. */
    boolean mayRecord(TablePlacement table) throws SQLException {
        return table.isUnsharded()
                || isBeingRenamed(table.name())
                || firstWithRows(table.locations()).isEmpty();
    }

    private boolean isBeingRenamed(TableName table) {
        return servers.states().stream()
                .flatMap(state -> state.changes().stream())
                .anyMatch(change -> change.table().equals(table)
                        && change.statement().toUpperCase(Locale.ROOT).startsWith("RENAME"));
    }

    /** Rows of open and prepared transactions count. Servers that are up are asked first, since one row decides. */
    Optional<Location> firstWithRows(Collection<Location> locations) throws SQLException {
        Holdings holdings = survey.holdings();
        List<Location> candidates = locations.stream()
                .filter(location -> holdings.exists(location) || !holdings.isKnown(location))
                .sorted(Comparator.comparing(location -> !servers.isUp(location.serverId())))
                .toList();
        for (Location location : candidates) {
            if (hasRows(servers.holding(location), location)) {
                return Optional.of(location);
            }
        }
        return Optional.empty();
    }

    private static boolean hasRows(Jdbc jdbc, Location location) throws SQLException {
        String probe = "SELECT 1 FROM " + location.sql() + " LIMIT 1";
        try {
            // The plain read spares a busy table the lock; the locking one waits for an uncommitted row.
            return jdbc.number(probe) == 1 || jdbc.number(probe + " LOCK IN SHARE MODE") == 1;
        } catch (SQLException e) {
            if (Jdbc.isLockWait(e)) {
                return true;
            }
            throw e;
        }
    }

    /** False also if a server that could tell is down. */
    boolean isKnownEmpty(TablePlacement table) throws SQLException {
        return table.serverIds().stream().allMatch(servers::isUp)
                && firstWithRows(table.locations()).isEmpty();
    }

    /** Records a table that was found, of which any rows have been checked. One with rows gets no global index here. */
    void adopt(Finding.Unrecorded found) throws SQLException {
        TablePlacement placement = found.wanted();
        for (TablePlacement part : found.displaced()) {
            forget(part.locations().get(0).serverId(), part.name());
        }
        if (mayRecord(placement)) {
            establish(placement);
            return;
        }
        entryTables.dropAll(placement.name());
        createMissing(placement, placement.locations().get(0));
        record(placement, false);
    }

    /** Creates those of a table's physical tables that do not exist, like one that does and has no foreign key. */
    void createMissing(TablePlacement placement, Location model) throws SQLException {
        List<Location> missing = placement.locations().stream()
                .filter(location -> !survey.holdings().exists(location))
                .toList();
        if (missing.isEmpty()) {
            return;
        }
        TableText text = TableText.read(servers.holding(model), model);
        ConstraintNamer namer = new ConstraintNamer(0);
        for (Location location : missing) {
            int index = placement.locations().indexOf(location);
            Jdbc jdbc = servers.holding(location);
            text.create(jdbc, location, namer.of(jdbc, location, index), List.of());
            ShardlineSchema.advanceGeneration(jdbc);
        }
    }

    /** Gives a table that no proxy serves, and that is empty if it is sharded, its global indexes and then its record. */
    void establish(TablePlacement placement) throws SQLException {
        entryTables.dropAll(placement.name());
        for (GlobalIndex index : survey.wantedIndexes(placement.name())) {
            entryTables.create(index, placement);
        }
        record(placement, false);
    }

    void drop(List<IndexRecord> indexes) throws SQLException {
        for (IndexRecord index : indexes) {
            entryTables.drop(index);
        }
    }

    /** Writes the record on each of the table's servers. */
    void record(TablePlacement placement, boolean fenced) throws SQLException {
        // Fails before anything is written if a server is down.
        servers.holders(placement.locations());
        for (String serverId : placement.locations().stream()
                .map(Location::serverId)
                .distinct()
                .toList()) {
            Jdbc jdbc = servers.withId(serverId);
            Collations.store(jdbc, survey.collations());
            PlacementRecord.write(jdbc, placement, fenced);
            servers.announceRecords(serverId);
        }
    }

    void lift(PlacementRecord record) throws SQLException {
        Jdbc jdbc = servers.withId(record.serverId());
        PlacementRecord.write(jdbc, record.placement(), false);
        ShardlineSchema.advanceGeneration(jdbc);
    }

    void forget(String serverId, TableName name) throws SQLException {
        Jdbc jdbc = servers.withId(serverId);
        PlacementRecord.delete(jdbc, name);
        servers.announceRecords(serverId);
    }

    /** Deletes the records of dropped tables, so that their names are free for any layout. */
    void forgetObsolete() throws SQLException {
        for (PlacementRecord record : survey.holdings().obsolete()) {
            TableName name = record.placement().name();
            if (record.placement().serverIds().stream().allMatch(servers::isUp)
                    && !survey.holdings().isFenced(name)
                    && isGone(record.placement())) {
                entryTables.dropAll(name);
                if (survey.hasOwnNames(name)) {
                    // Views and foreign keys go on naming them, and the rule's names may be fenced ones.
                    PlacementRecord.write(
                            servers.withId(record.serverId()),
                            record.placement().dropped(),
                            false);
                    servers.announceRecords(record.serverId());
                } else {
                    forget(record.serverId(), name);
                }
            }
        }
    }

    /** A listing can miss a table in the instant that ALTER swaps its copy in; opening it cannot. */
    private boolean isGone(TablePlacement placement) throws SQLException {
        for (Location location : placement.locations()) {
            try {
                servers.holding(location).execute("SELECT 1 FROM " + location.sql() + " LIMIT 0");
                return false;
            } catch (SQLException e) {
                if (!Jdbc.isMissingTable(e)) {
                    throw e;
                }
            }
        }
        return true;
    }
}
