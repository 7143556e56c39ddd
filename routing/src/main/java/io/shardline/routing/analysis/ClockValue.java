package io.shardline.routing.analysis;

import io.shardline.routing.model.Span;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.rewrite.Execution;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneRules;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An expression of the present time, such as {@code CURDATE() - INTERVAL 7 DAY}. The servers evaluate it; this only
 * bounds its value, on a clock that the session stops for them.
 */
sealed interface ClockValue {
    /** The value is neither below the first nor above the second. */
    record Bounds<T>(T low, T high) {}

    /** Null if they cannot be told. */
    @Nullable
    Bounds<Literal> literals(Execution execution);

    /** A DATE or a DATETIME. */
    sealed interface Moment extends ClockValue {
        @Nullable
        Bounds<LocalDateTime> times(Execution execution);

        @Override
        default @Nullable Bounds<Literal> literals(Execution execution) {
            Bounds<LocalDateTime> times = times(execution);
            return times == null ? null : new Bounds<>(literal(times.low()), literal(times.high()));
        }

        private static Literal literal(LocalDateTime time) {
            return new Literal.Temporal(time.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME));
        }
    }

    record Now(boolean utc) implements Moment {
        @Override
        public @Nullable Bounds<LocalDateTime> times(Execution execution) {
            Instant second = execution.session().stopClock();
            if (second == null) {
                return null;
            }
            // Its fraction may be kept, cut or rounded.
            Instant next = second.plusSeconds(1);
            ZoneRules zone = utc
                    ? ZoneOffset.UTC.getRules()
                    : execution.tokens().dialect().zone();
            boolean known = zone != null && zone.getOffset(second).equals(zone.getOffset(next));
            return new Bounds<>(
                    LocalDateTime.ofInstant(second, zone != null && known ? zone.getOffset(second) : ZoneOffset.MIN),
                    LocalDateTime.ofInstant(next, zone != null && known ? zone.getOffset(next) : ZoneOffset.MAX));
        }
    }

    record DateOf(Moment moment) implements Moment {
        @Override
        public @Nullable Bounds<LocalDateTime> times(Execution execution) {
            Bounds<LocalDateTime> times = moment.times(execution);
            return times == null
                    ? null
                    : new Bounds<>(times.low().with(LocalTime.MIN), times.high().with(LocalTime.MIN));
        }
    }

    /** A moment plus {@code amount * factor} units. */
    record Shifted(Moment moment, Span amount, int factor, ChronoUnit unit) implements Moment {
        private static final Pattern COUNT = Pattern.compile("-?\\d{1,8}");

        @Override
        public @Nullable Bounds<LocalDateTime> times(Execution execution) {
            String count = text(execution.literal(amount));
            Bounds<LocalDateTime> times = COUNT.matcher(count).matches() ? moment.times(execution) : null;
            if (times == null) {
                return null;
            }
            long units = Long.parseLong(count) * factor;
            LocalDateTime low = times.low().plus(units, unit);
            LocalDateTime high = times.high().plus(units, unit);
            if (unit == ChronoUnit.MONTHS
                    && times.low().getDayOfYear() != times.high().getDayOfYear()) {
                // Several days can land on a month's last, and their times then lose their order.
                low = low.with(LocalTime.MIN);
                high = high.with(LocalTime.MIN).plusDays(1);
            }
            return low.getYear() < 1000 || high.getYear() > 9999 ? null : new Bounds<>(low, high);
        }
    }

    /** DATE_FORMAT, which gives a string. */
    record Formatted(Moment moment, Span format) implements ClockValue {
        /** Those whose strings sort as their times do. */
        private static final Map<String, DateTimeFormatter> FORMATS = Map.of(
                "%Y-%m-%d", DateTimeFormatter.ofPattern("uuuu-MM-dd"),
                "%Y%m%d", DateTimeFormatter.ofPattern("uuuuMMdd"),
                "%Y-%m-01", DateTimeFormatter.ofPattern("uuuu-MM-01"),
                "%Y%m01", DateTimeFormatter.ofPattern("uuuuMM01"),
                "%Y-01-01", DateTimeFormatter.ofPattern("uuuu-01-01"),
                "%Y-%m-%d 00:00:00", DateTimeFormatter.ofPattern("uuuu-MM-dd 00:00:00"),
                "%Y-%m-01 00:00:00", DateTimeFormatter.ofPattern("uuuu-MM-01 00:00:00"));

        @Override
        public @Nullable Bounds<Literal> literals(Execution execution) {
            DateTimeFormatter formatter = FORMATS.get(text(execution.literal(format)));
            Bounds<LocalDateTime> times = formatter == null ? null : moment.times(execution);
            return formatter == null || times == null
                    ? null
                    : new Bounds<>(
                            Literal.text(formatter.format(times.low())), Literal.text(formatter.format(times.high())));
        }
    }

    /** Empty for anything but an integer or a string. */
    private static String text(@Nullable Literal literal) {
        return literal instanceof Literal.Text text
                ? new String(text.bytes(), StandardCharsets.ISO_8859_1)
                : literal instanceof Literal.Whole whole ? whole.sql() : "";
    }
}
