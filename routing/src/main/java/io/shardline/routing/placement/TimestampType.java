package io.shardline.routing.placement;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * TIMESTAMP, as microseconds since 1970 in UTC. A literal is read in its session's zone. It only splits by date.
 *
 * @param clock how a literal is read and rounded before the zone applies
 * @param declared the zone in which a value has its date
 */
record TimestampType(TemporalType clock, ZoneId declared) implements KeyType {

    @Override
    public @Nullable Nearest compared(Literal literal, Dialect dialect) {
        Nearest wall = clock.compared(literal, dialect);
        return wall != null && wall.floor() instanceof Key.Whole floor && wall.ceiling() instanceof Key.Whole ceiling
                ? new Nearest(earliest(floor, dialect), latest(ceiling, dialect))
                : null;
    }

    /** No instant before this one is at or after this time on the session's clock. */
    static Key earliest(Key.Whole wall, Dialect dialect) {
        return instant(
                wall,
                offsetsAround(wall, dialect.zone()).stream()
                        .min(ZoneOffset::compareTo)
                        .orElseThrow());
    }

    /** No instant after this one is at or before this time on the session's clock. */
    static Key latest(Key.Whole wall, Dialect dialect) {
        return instant(
                wall,
                offsetsAround(wall, dialect.zone()).stream()
                        .max(ZoneOffset::compareTo)
                        .orElseThrow());
    }

    /** Near a change of the clocks, servers compare instants in some plans and wall times in others. */
    private static List<ZoneOffset> offsetsAround(Key.Whole wall, @Nullable ZoneRules zone) {
        if (zone == null) {
            return List.of(ZoneOffset.MIN, ZoneOffset.MAX);
        }
        Instant about = second(wall);
        return List.of(zone.getOffset(about.minus(Duration.ofDays(1))), zone.getOffset(about.plus(Duration.ofDays(1))));
    }

    @Override
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        Key read = clock.stored(literal, dialect);
        if (!(read instanceof Key.Whole wall)) {
            return read;
        }
        ZoneRules zone = dialect.zone();
        if (zone == null) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "placing a TIMESTAMP under a time zone that it does not know, or that differs"
                            + " between the servers; set time_zone to an offset or a name such as Asia/Shanghai");
        }
        LocalDateTime local = LocalDateTime.ofInstant(second(wall), ZoneOffset.UTC);
        List<ZoneOffset> offsets = zone.getValidOffsets(local);
        // A time that the clocks skip is stored as the moment of the change, if at all.
        Key.Whole first = offsets.isEmpty()
                ? new Key.Whole(zone.getTransition(local).toEpochSecond() * TemporalType.SECOND)
                : instant(wall, offsets.get(0));
        if (offsets.size() > 1 && !dayOf(first).equals(dayOf(instant(wall, offsets.get(1))))) {
            return null;
        }

        long seconds = second(first).getEpochSecond();
        return first.value() <= 0 || seconds >= Dialect.endOfTimestamps(dialect.version()) ? Key.Null.KEY : first;
    }

    private static Key.Whole instant(Key.Whole wall, ZoneOffset offset) {
        return new Key.Whole(wall.value() - offset.getTotalSeconds() * TemporalType.SECOND);
    }

    private static Instant second(Key.Whole micros) {
        return Instant.ofEpochSecond(Math.floorDiv(micros.value(), TemporalType.SECOND));
    }

    LocalDate dayOf(Key.Whole instant) {
        return LocalDate.ofInstant(second(instant), declared);
    }

    Key startOf(LocalDate day) {
        return new Key.Whole(day.atStartOfDay(declared).toEpochSecond() * TemporalType.SECOND);
    }

    @Override
    public Key implicitDefault() {
        return Key.Null.KEY;
    }

    @Override
    public String family() {
        return "timestamp:" + declared.getId();
    }
}
