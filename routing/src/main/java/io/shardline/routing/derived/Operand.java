package io.shardline.routing.derived;

import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** An expression that a condition compares with literals. */
record Operand(String sql, boolean nullable, @Nullable Dating dating) {
    /**
     * Each value of the operand starts with the year, month or day in which a column's value lies.
     *
     * @param isDay whether it is just that day, as a date
     */
    record Dating(String column, ChronoUnit unit, boolean isDay) {}

    /** If it is the day of a column, that column. */
    @Nullable
    String dayOf() {
        return dating != null && dating.isDay() ? dating.column() : null;
    }
}
