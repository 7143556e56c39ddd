package io.shardline.routing.placement;

import com.google.common.collect.Range;
import io.shardline.config.SplitRule;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import java.time.LocalDate;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Deals a table's rows to slices by date: slice 0 has those without one, and the periods that exist follow in order. */
public final class Split {
    private static final int FORMAT = 1;

    /** Reads what {@code DATE(column)} is compared with. */
    public static final KeyColumn DATE = new KeyColumn("", new DateOfType(), true);

    private final String database;
    private final String table;
    private final SplitRule rule;
    private final int column;
    private final KeyColumn dates;
    private final Days days;
    private final List<LocalDate> periods;
    private final List<Range<Key>> keys;

    /** @param periods in order */
    Split(String database, String table, SplitRule rule, int index, KeyColumn column, List<LocalDate> periods) {
        this.database = database;
        this.table = table;
        this.rule = rule;
        this.column = index;
        this.dates = column;
        this.days = new Days(column, rule.compact());
        this.periods = periods;
        this.keys = periods.stream()
                .map(period -> days.between(period, rule.next(period).minusDays(1)))
                .toList();
    }

    Split having(List<LocalDate> others) {
        return new Split(database, table, rule, column, dates, others);
    }

    /** The index of its column among the placement's. */
    public int column() {
        return column;
    }

    /** -1 if the key's period has no tables, or the key is no date. */
    int sliceOf(Key key) {
        LocalDate period = periodOf(key);
        if (period == null) {
            return isUndated(key) ? 0 : -1;
        }
        int found = Collections.binarySearch(periods, period);
        return found < 0 ? -1 : found + 1;
    }

    /** Null for a key that is no date. */
    public @Nullable LocalDate periodOf(Key key) {
        LocalDate day = days.dayOf(key);
        return day == null ? null : rule.periodOf(day);
    }

    /** Whether this is a date, spelled as its column's are. */
    public boolean spells(String text) {
        return days.parse(text) != null;
    }

    public boolean isUndated(Key key) {
        return days.undated().contains(key);
    }

    /** How its column's values are spelled, such as {@code yyyyMMdd}. */
    public String spelling() {
        return days.spelling();
    }

    BitSet slices(KeySet values) {
        BitSet slices = new BitSet();
        slices.set(0, days.undated().stream().anyMatch(values::contains));
        for (int period = 0; period < keys.size(); period++) {
            slices.set(period + 1, values.intersects(keys.get(period)));
        }
        return slices;
    }

    /** The values of the column for which {@code DATE(column)} may be one of these values of {@link #DATE}. */
    public KeySet onDates(KeySet dates, Dialect dialect) {
        return days.on(dates, dialect);
    }

    /**
     * Checks that rows with these keys can be written.
     *
     * @throws MissingPeriods if some need tables first
     */
    public void requirePeriods(Iterable<? extends @Nullable Key> written) {
        SortedSet<LocalDate> missing = new TreeSet<>();
        for (Key key : written) {
            if (key == null || sliceOf(key) >= 0) {
                continue;
            }
            LocalDate period = periodOf(key);
            if (period == null) {
                throw ErrorCode.UNPLACEABLE_ROW.exception(
                        table,
                        "'" + rule.column() + "' splits it by date, and a value is no date of the form "
                                + days.spelling());
            }
            missing.add(period);
        }
        if (!missing.isEmpty()) {
            throw new MissingPeriods(database, table, List.copyOf(missing));
        }
    }

    boolean dealsLike(Split other) {
        return dates.name().equals(other.dates.name())
                && dates.comparesLike(other.dates)
                && rule.every() == other.rule.every()
                && days.spelling().equals(other.days.spelling());
    }

    boolean hasPeriodsOf(Split other) {
        return periods.equals(other.periods);
    }

    /** Its part of the fingerprint, which does not change as periods come and go. */
    String canonical() {
        return "v" + FORMAT + ":" + rule.every().name().toLowerCase(Locale.ROOT) + ":" + days.spelling() + "@" + column;
    }
}
