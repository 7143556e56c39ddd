package io.shardline.config;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * When something recurs.
 *
 * @param at a time of day in UTC that the runs keep step with; without one, each follows the last
 */
public record Schedule(Duration every, @Nullable LocalTime at) {
    /** How late anything that recurs may be before it counts as stale. */
    public static final Duration GRACE = Duration.ofMinutes(1);

    /** The age from which its result is stale. A run may take as long as the period. */
    public Duration allowedAge() {
        return every.multipliedBy(2).plus(GRACE);
    }

    /** When the run is due that follows one which began at this time. */
    public Instant after(Instant last) {
        if (at == null) {
            return last.plus(every);
        }
        long origin = LocalDate.EPOCH.atTime(at).toInstant(ZoneOffset.UTC).toEpochMilli();
        long period = every.toMillis();
        return Instant.ofEpochMilli(origin + (Math.floorDiv(last.toEpochMilli() - origin, period) + 1) * period);
    }
}
