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
