package io.shardline.catalog;

import com.google.common.base.Ascii;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One schema change's hold on its sharded and broadcast tables. Changes to one table run one at a time, through
 * whichever proxies, so that every shard takes them in the same order.
 */
public final class ChangeClaim {
    /** What a change has come to. */
    public enum Outcome {
        UNCHANGED,
        PARTIAL,
        COMPLETE
    }

    private static final int STATEMENT_KEPT = 4000;

    private final Map<TableName, Link> homes;
    private final Set<TableName> claimedHere;
    private final List<TableName> locked = new ArrayList<>();
    private final Map<TableName, ChangeRecord> earlier = new HashMap<>();
    private final Set<PhysicalTable> done = new HashSet<>();
    private @Nullable String resumedClock;

    /** @param claimedHere this proxy's claims, which share their connections and so their user locks */
    ChangeClaim(Map<TableName, Link> homes, Set<TableName> claimedHere) {
        this.homes = homes;
        this.claimedHere = claimedHere;
    }

    /** False while another change runs on one of the tables. */
    boolean take() throws SQLException {
        for (Map.Entry<TableName, Link> home : homes.entrySet()) {
            TableName table = home.getKey();
            Jdbc jdbc = home.getValue().jdbc();
            if (claimedHere.contains(table) || jdbc.number("SELECT GET_LOCK(?, 0)", ChangeRecord.lockOf(table)) != 1) {
                return false;
            }
            locked.add(table);
            claimedHere.add(table);
            ChangeRecord.find(jdbc, table).ifPresent(record -> earlier.put(table, record));
        }
        return true;
    }

    /** Whether an earlier change was left unfinished, perhaps by a proxy that told nobody how far it got. */
    public boolean followsUnfinished() {
        return !earlier.isEmpty();
    }

    /** Records the change before any shard sees it. If it is the unfinished one, finds the tables that have it. */
    void begin(List<LogicalTable> tables, Tokens statement, String clock, Holdings holdings) throws SQLException {
        String digest = ChangeRecord.digest(IntStream.range(0, statement.count())
                .mapToObj(i -> statement.kind(i).isName()
                        ? statement.name(i).toUpperCase(Locale.ROOT)
                        : statement.source(i, i + 1))
                .toList());
        String text = Ascii.truncate(statement.source(0, statement.count()), STATEMENT_KEPT, "...");
        for (LogicalTable table : tables) {
            TableName name = new TableName(table.database(), table.name());
            Optional<List<String>> first =
                    holdings.outline(table.physicalTables().get(0));
            String outline = ChangeRecord.digest(first.orElse(List.of()));
            ChangeRecord record = earlier.get(name);
            if (record == null || !record.digest().equals(digest)) {
                new ChangeRecord(name, text, digest, outline, clock, true)
                        .write(Objects.requireNonNull(homes.get(name)).jdbc());
                continue;
            }
            resumedClock = record.clock();
            // The first physical table is changed first, so it shows what the change makes of the others.
            if (!outline.equals(record.before())) {
                table.definedTables().stream()
                        .filter(physical -> holdings.outline(physical).equals(first))
                        .forEach(done::add);
            }
        }
    }

    /** If this is an unfinished change, the timestamp under which it began. */
    public @Nullable String resumedClock() {
        return resumedClock;
    }

    /** The physical tables that an unfinished run of this change has reached. */
    public Set<PhysicalTable> done() {
        return done;
    }

    /** Settles the records and lets go. One that cannot be reached stays, as that of an unfinished change. */
    public void end(Outcome outcome) {
        for (TableName table : locked) {
            Link link = Objects.requireNonNull(homes.get(table));
            claimedHere.remove(table);
            try {
                if (link.isUp()) {
                    settle(table, outcome, link.jdbc());
                    link.jdbc().execute("DO RELEASE_LOCK(?)", ChangeRecord.lockOf(table));
                }
            } catch (SQLException e) {
                link.lose(e);
            }
        }
        locked.clear();
    }

    private void settle(TableName table, Outcome outcome, Jdbc jdbc) throws SQLException {
        ChangeRecord previous = earlier.get(table);
        if (outcome == Outcome.UNCHANGED && previous != null) {
            previous.write(jdbc);
        } else if (outcome != Outcome.PARTIAL) {
            ChangeRecord.delete(jdbc, table);
        }
    }
}
