package io.shardline.catalog;

import io.shardline.config.Slice;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Slices;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates, renames and drops the tables of one split table's periods, under its claim and the catalog lock. The record
 * decides: a period is recorded as live only once it has all its tables, and as retired before any is renamed.
 */
final class PeriodTables {
    /** A transaction may hold a table for long, and the control thread has other work. */
    private static final Duration LOCK_WAIT = Duration.ofMillis(500);

    private final LogicalTable table;
    private final Servers servers;
    private final Holdings holdings;
    private final Ledger ledger;
    private final ConstraintNamer namer = new ConstraintNamer(0);

    /** Whether each table that this has touched exists now. */
    private final Map<Location, Boolean> touched = new HashMap<>();

    private Slices slices;
    private @Nullable TableText text;
    private boolean usedSpare;

    PeriodTables(LogicalTable table, Servers servers, Survey survey) {
        this.table = table;
        this.servers = servers;
        this.holdings = survey.holdings();
        this.ledger = new Ledger(servers, survey);
        this.slices = Objects.requireNonNull(table.slices());
    }

    /** Any table on the shards that is named as a period of this one. */
    static Optional<Location> firstPeriodOf(LogicalTable table, Holdings holdings) {
        Slices slices = table.slices();
        return slices == null
                ? Optional.empty()
                : slices.tables(Slice.Fixed.UNDATED).stream()
                        .flatMap(undated -> relatives(undated, holdings))
                        .filter(found ->
                                Slice.dated(found.table(), slices.rule().every()) != null)
                        .findFirst();
    }

    /** The listed tables beside this one whose names differ only in the suffix. */
    private static Stream<Location> relatives(PhysicalTable table, Holdings holdings) {
        String stem = Objects.requireNonNull(Slice.stem(table.name()));
        return Stream.ofNullable(holdings.stateOf(table.shard()))
                .flatMap(state -> state.tablesIn(table.shard().schema()).stream())
                .filter(name -> name.startsWith(stem) && stem.equals(Slice.stem(name)))
                .sorted()
                .map(name -> holdings.locate(table.shard(), name));
    }

    Slices slices() {
        return slices;
    }

    /** Whether a session has the table under LOCK TABLES. Nothing else keeps a spare table in use. */
    boolean areLocked() throws SQLException {
        Set<String> asked = new HashSet<>();
        for (Location spare : locate(Slice.Fixed.SPARE)) {
            String query =
                    "SHOW OPEN TABLES FROM " + SqlText.quoteName(spare.schema()) + " WHERE `Table` = ? AND In_use > 0";
            if (asked.add(spare.serverId())
                    && !servers.holding(spare)
                            .list(query, row -> true, spare.table())
                            .isEmpty()) {
                return true;
            }
        }
        return false;
    }

    void create(LocalDate period) throws SQLException {
        Slice live = new Slice.Live(period);
        List<PhysicalTable> parts = slices.tables(live);
        List<Location> spares = locate(Slice.Fixed.SPARE);
        for (int index = 0; index < parts.size(); index++) {
            Location part = holdings.locate(parts.get(index));
            if (exists(part)) {
                // Left by a proxy that died here, and perhaps older than a schema change.
                if (ledger.firstWithRows(List.of(part)).isPresent()) {
                    throw new SQLException(part + " has rows and was not made as a period; rename it");
                }
                drop(part);
            }
            Location spare = spares.get(index);
            boolean takesSpare = !usedSpare && exists(spare);
            if (takesSpare) {
                rename(spare, part);
            }
            create(takesSpare ? spare : part, parts.get(index).number());
        }
        usedSpare = true;
        record(period, live);
    }

    void retire(Slice.Retired retired) throws SQLException {
        record(retired.period(), retired);
        gather(retired.period(), retired);
    }

    void restore(LocalDate period) throws SQLException {
        Slice live = new Slice.Live(period);
        gather(period, live);
        record(period, live);
    }

    void drop(Slice.Retired retired) throws SQLException {
        for (Location part : locate(retired)) {
            drop(part);
        }
        record(retired.period(), null);
    }

    /** Makes the spare tables that an interrupted creation has used up. */
    void replaceSpares() throws SQLException {
        for (PhysicalTable spare : slices.tables(Slice.Fixed.SPARE)) {
            if (!exists(holdings.locate(spare))) {
                create(holdings.locate(spare), spare.number());
            }
        }
    }

    /** Gives a period's tables the names of this slice, whatever names an interrupted step has left them with. */
    void gather(LocalDate period, Slice slice) throws SQLException {
        for (PhysicalTable part : slices.tables(slice)) {
            Location wanted = holdings.locate(part);
            if (exists(wanted)) {
                continue;
            }
            String start = Slice.stem(part.name())
                    + new Slice.Live(period).suffix(slices.rule().every());
            Optional<Location> found = Stream.concat(
                            relatives(part, holdings), touched.keySet().stream().filter(wanted::isBeside))
                    .filter(other -> exists(other)
                            && (other.table().equals(start) || other.table().startsWith(start + "$")))
                    .findFirst();
            if (found.isPresent()) {
                rename(found.get(), wanted);
            } else if (slice instanceof Slice.Live) {
                throw new SQLException("no table is left that could become " + wanted);
            }
        }
    }

    /** Has the proxies read the tables that were touched. One server that is down does not keep the news from the rest. */
    void announce() {
        Map<String, Set<Definitions.Key>> byServer = new HashMap<>();
        touched.keySet()
                .forEach(part -> byServer.computeIfAbsent(part.server(), first -> new HashSet<>())
                        .add(new Definitions.Key(part.schema(), part.table())));
        byServer.forEach((server, tables) -> {
            Link link = servers.named(server);
            try {
                if (link.isUp()) {
                    link.announce(tables);
                }
            } catch (SQLException e) {
                link.lose(e);
            }
        });
    }

    private void record(LocalDate period, @Nullable Slice slice) throws SQLException {
        SortedMap<LocalDate, Slice> periods = new TreeMap<>(slices.dated());
        periods.compute(period, (day, old) -> slice);
        slices = slices.having(periods);
        ledger.record(
                TablePlacement.of(
                        table, slices.defined().stream().map(holdings::locate).toList()),
                false);
    }

    private List<Location> locate(Slice slice) {
        return slices.tables(slice).stream().map(holdings::locate).toList();
    }

    private boolean exists(Location part) {
        return touched.getOrDefault(part, holdings.exists(part));
    }

    private void create(Location part, int number) throws SQLException {
        if (text == null) {
            Location model = locate(Slice.Fixed.UNDATED).get(0);
            text = TableText.read(servers.holding(model), model);
        }
        Jdbc jdbc = servers.holding(part);
        touched.put(part, true);
        text.create(jdbc, part, namer.of(jdbc, part, number), List.of());
    }

    private void rename(Location from, Location to) throws SQLException {
        touched.put(from, false);
        touched.put(to, true);
        servers.holding(from).executeWithin(LOCK_WAIT, "RENAME TABLE " + from.sql() + " TO " + to.sql());
    }

    private void drop(Location part) throws SQLException {
        touched.put(part, false);
        servers.holding(part).executeVerbatim("DROP TABLE IF EXISTS " + part.sql());
    }
}
