package io.shardline.config;

import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Splits each physical table of a sharded one by date. A period goes by its first day.
 *
 * @param every a day or a month
 * @param zone in which a TIMESTAMP has its date, and in which today is told
 * @param compact whether a string column spells its dates without hyphens
 * @param ahead how many periods after the present one have their tables
 * @param keep how long after its end a period is retired; null for never
 * @param grace how long a retired period can be brought back
 */
public record SplitRule(
        String column,
        Period every,
        ZoneId zone,
        boolean compact,
        int ahead,
        java.time.@Nullable Period keep,
        Duration grace) {
    /** The most physical tables that one table's periods may have, retired ones included. */
    public static final int MAX_TABLES = 4096;

    public LocalDate periodOf(LocalDate day) {
        return every == Period.DAY ? day : day.withDayOfMonth(1);
    }

    public LocalDate next(LocalDate period) {
        return every == Period.DAY ? period.plusDays(1) : period.plusMonths(1);
    }

    /** The present period, and those that are made ahead. */
    public List<LocalDate> coming(LocalDate today) {
        return Stream.iterate(periodOf(today), this::next).limit(ahead + 1L).toList();
    }

    public boolean isExpired(LocalDate period, LocalDate today) {
        return keep != null && !next(period).isAfter(today.minus(keep));
    }

    /** As messages give it. */
    public String label(LocalDate period) {
        return every == Period.DAY ? period.toString() : period.toString().substring(0, "yyyy-MM".length());
    }
}
