package io.shardline.config;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/** Consecutive calendar periods, each with a table of its own. Both ends are first days, and {@code until} is left out. */
public record Periods(Period every, LocalDate from, LocalDate until) {
    public int count() {
        return (int) unit().between(from, until);
    }

    /** The first day of a period, counted from 0. */
    public LocalDate start(int period) {
        return from.plus(period, unit());
    }

    private ChronoUnit unit() {
        return switch (every) {
            case DAY -> ChronoUnit.DAYS;
            case WEEK -> ChronoUnit.WEEKS;
            case MONTH -> ChronoUnit.MONTHS;
            case YEAR -> ChronoUnit.YEARS;
        };
    }
}
