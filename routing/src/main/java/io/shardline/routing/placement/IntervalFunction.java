package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import io.shardline.config.Period;
import io.shardline.config.RulesException;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Calendar periods, dealt in turn. NULL and the zero date lie on the first target. */
record IntervalFunction(KeyColumn column, Period every, int count) implements ShardFunction {
    /** 1970 began on a Thursday, and weeks begin on Monday. */
    private static final int DAYS_SINCE_MONDAY = 3;

    IntervalFunction {
        requireDates(column);
    }

    static void requireDates(KeyColumn column) {
        if (!(column.type() instanceof TemporalType)) {
            throw new RulesException(
                    "interval needs a DATE or DATETIME column, and '" + column.name() + "' is not one");
        }
    }

    @Override
    public int target(Key[] keys) {
        return keys[0] instanceof Key.Whole moment ? Math.floorMod(period(moment.value()), count) : 0;
    }

    private long period(long micros) {
        long day = Math.floorDiv(micros, TemporalType.DAY);
        return switch (every) {
            case DAY -> day;
            case WEEK -> Math.floorDiv(day + DAYS_SINCE_MONDAY, 7);
            case MONTH -> LocalDate.ofEpochDay(day).getLong(ChronoField.PROLEPTIC_MONTH);
            case YEAR -> LocalDate.ofEpochDay(day).getYear();
        };
    }

    @Override
    public BitSet targets(KeySet[] values) {
        BitSet targets = new BitSet(count);
        for (Range<Key> wanted : values[0].ranges()) {
            if (wanted.equals(Range.singleton(Key.Null.KEY))) {
                targets.set(0);
            } else if (wanted.hasLowerBound()
                    && wanted.hasUpperBound()
                    && wanted.lowerEndpoint() instanceof Key.Whole from
                    && wanted.upperEndpoint() instanceof Key.Whole to) {
                long first = period(from.value());
                long last = period(wanted.upperBoundType() == BoundType.OPEN ? to.value() - 1 : to.value());
                for (long period = first; period <= Math.min(last, first + count - 1); period++) {
                    targets.set(Math.floorMod(period, count));
                }
            } else {
                return ShardFunction.all(count);
            }
        }
        return targets;
    }

    @Override
    public Set<Share> share(int target) {
        return count == 1 ? Set.of() : Share.of(List.of(column), canonical() + target);
    }

    @Override
    public String canonical() {
        return "interval(" + every.name().toLowerCase(Locale.ROOT) + "," + count + ")";
    }
}
