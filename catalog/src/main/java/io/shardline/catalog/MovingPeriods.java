package io.shardline.catalog;

import io.shardline.catalog.TableMoves.Origin;
import io.shardline.config.Slice;
import io.shardline.config.SplitRule;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.placement.Key;
import io.shardline.routing.placement.KeyColumn;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.placement.MissingPeriods;
import io.shardline.routing.placement.Placement;
import io.shardline.routing.placement.Split;
import io.shardline.routing.schema.ColumnSchema;
import io.shardline.routing.schema.LogicalTable;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Slices;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which periods a move gives a table that is split by date afterwards. One that is split in the same way keeps
 * its own. Any other gets those that its rows have at first, and more as the copy meets their rows.
 */
final class MovingPeriods {
    /** More different dates than this cannot fit into {@link SplitRule#MAX_TABLES} tables. */
    private static final int MOST_DATES = SplitRule.MAX_TABLES * 31;

    /** Days begin at a multiple of this in every zone. */
    private static final int ZONE_STEP_SECONDS = 900;

    private final Servers servers;
    private final @Nullable List<TablePlacement> known;
    private final @Nullable MissingPeriods missing;

    private MovingPeriods(Servers servers, @Nullable List<TablePlacement> known, @Nullable MissingPeriods missing) {
        this.servers = servers;
        this.known = known;
        this.missing = missing;
    }

    /** Reads the rows. */
    static MovingPeriods ofRows(Servers servers) {
        return new MovingPeriods(servers, null, null);
    }

    /** Those of an earlier plan's tables, and these. */
    static MovingPeriods of(Servers servers, Stream<RecordedTable> known, @Nullable MissingPeriods missing) {
        return new MovingPeriods(servers, known.map(RecordedTable::placement).toList(), missing);
    }

    static boolean areKept(Origin origin, LogicalTable wanted) {
        Placement placement = wanted.placement();
        return placement != null
                && origin.table() != null
                && placement.hasPeriodsLike(origin.table().placement());
    }

    /** The tables of a split table, by the names that its new rule gives. */
    List<PhysicalTable> tables(Origin origin, LogicalTable wanted) throws SQLException {
        Slices slices = Objects.requireNonNull(wanted.slices());
        SortedMap<LocalDate, Slice> periods = new TreeMap<>();
        if (areKept(origin, wanted)) {
            periods.putAll(Objects.requireNonNull(
                            Objects.requireNonNull(origin.table()).slices())
                    .dated());
        } else {
            (known == null ? inRows(origin, wanted) : inPlan(known, wanted, slices.rule()))
                    .forEach(period -> periods.put(period, new Slice.Live(period)));
        }
        if (periods.size() * slices.width() > SplitRule.MAX_TABLES) {
            throw RelocationChecks.refusal(
                    TableName.of(wanted),
                    "its " + periods.size() + " periods, from " + slices.rule().label(periods.firstKey()) + " to "
                            + slices.rule().label(periods.lastKey()) + ", would have over " + SplitRule.MAX_TABLES
                            + " physical tables; split it by month, or over fewer tables");
        }
        return slices.ruled().having(periods).defined();
    }

    private Set<LocalDate> inPlan(List<TablePlacement> placements, LogicalTable wanted, SplitRule rule) {
        Set<LocalDate> periods = new HashSet<>();
        for (TablePlacement placement : placements) {
            for (Location part :
                    placement.name().equals(TableName.of(wanted)) ? placement.locations() : List.<Location>of()) {
                if (Slice.dated(part.table(), rule.every()) instanceof Slice.Live live) {
                    periods.add(live.period());
                }
            }
        }
        if (missing != null && TableName.of(wanted).equals(new TableName(missing.database(), missing.table()))) {
            periods.addAll(missing.periods());
        }
        return periods;
    }

    private Set<LocalDate> inRows(Origin origin, LogicalTable wanted) throws SQLException {
        Placement placement = Objects.requireNonNull(wanted.placement());
        Split split = Objects.requireNonNull(placement.split());
        KeyColumn column = placement.columns().get(split.column());
        String query = "SELECT DISTINCT CAST("
                + coarse(Objects.requireNonNull(
                        Objects.requireNonNull(wanted.schema()).column(column.name()))) + " AS CHAR) FROM ";
        Set<String> dates = new HashSet<>();
        for (Location holder : origin.holders()) {
            try (Connection connection = servers.named(holder.server()).dial()) {
                // A large table takes longer than a link waits.
                connection.setNetworkTimeout(Runnable::run, 0);
                Jdbc jdbc = new Jdbc(connection);
                jdbc.execute("SET time_zone = '+00:00'");
                jdbc.forEach(
                        query + holder.sql() + " LIMIT " + MOST_DATES,
                        row -> dates.add(Objects.requireNonNullElse(row.getString(1), "")));
            }
        }
        dates.remove("");
        Dialect dialect = StrayRows.dialect(servers.holding(origin.holders().get(0)));
        Set<LocalDate> periods = new HashSet<>();
        for (String date : dates) {
            Key key = column.stored(Literal.text(date), dialect);
            LocalDate period = key == null ? null : split.periodOf(key);
            if (period != null) {
                periods.add(period);
            } else if (key == null || !split.isUndated(key)) {
                throw RelocationChecks.refusal(
                        TableName.of(wanted),
                        "'" + column.name() + "' would split it by date, and has the value " + StrayRows.shown(date)
                                + ", which is no date of the form " + split.spelling()
                                + "; change those rows, or the split's 'format'");
            }
        }
        return periods;
    }

    /** A value of the same period, of which there are few. */
    private static String coarse(ColumnSchema column) {
        String name = SqlText.quoteName(column.name());
        return switch (column.dataType()) {
            case "datetime" -> "LEFT(" + name + ", 10)";
            case "timestamp" ->
                "FROM_UNIXTIME(UNIX_TIMESTAMP(%1$s) DIV %2$s * %2$s)".formatted(name, ZONE_STEP_SECONDS);
            default -> name;
        };
    }

    /** Throws unless a table's retired periods can go along. */
    static void check(Origin origin, LogicalTable wanted) {
        Slices slices = origin.table() == null ? null : origin.table().slices();
        for (Slice.Retired retired : slices == null ? List.<Slice.Retired>of() : slices.retired()) {
            String period = "its retired period "
                    + Objects.requireNonNull(slices).rule().label(retired.period());
            if (retired.isDoomed()) {
                throw RelocationChecks.refusal(TableName.of(wanted), period + " is being dropped; try again shortly");
            }
            if (!areKept(origin, wanted)) {
                throw RelocationChecks.refusal(
                        TableName.of(wanted),
                        period
                                + " has no place under another split; first bring it back with a longer 'keep', or drop it with 'grace: 0'");
            }
        }
    }

    static void requireSame(RelocationPlan plan, RelocationPlan fresh) {
        for (RelocationPlan.Table table : fresh.tables()) {
            if (table.isSplit() && !plan.tables().contains(table)) {
                throw new PeriodsChangedException(table.name());
            }
        }
    }

    /**
     * Throws if a split table's record has a period that the plan lacks, or may be getting one. A proxy adds a period
     * under the table's claim, and not once it sees the fence: so behind the fence, this check holds for good.
     */
    static void requireRecorded(RelocationPlan plan, Servers servers) throws SQLException {
        for (RelocationPlan.Table table : plan.tables()) {
            TablePlacement planned = table.before().placement();
            if (planned.isSplit()) {
                Jdbc home = servers.holding(planned.locations().get(0));
                if (home.number("SELECT IS_FREE_LOCK(?)", ChangeRecord.lockOf(table.name())) != 1
                        || PlacementRecord.readAll(home, "").stream()
                                .map(PlacementRecord::placement)
                                .anyMatch(found -> found.name().equals(table.name())
                                        && !Set.copyOf(planned.locations()).containsAll(found.locations()))) {
                    throw new SQLException(table.name() + " is getting a new period");
                }
            }
        }
    }
}
