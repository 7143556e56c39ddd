package io.shardline.routing.placement;

import com.google.common.base.Strings;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * DATE and DATETIME, as microseconds since 1970 on the wall clock. The zero date has the key of NULL, because
 * {@code IS NULL} finds it.
 *
 * @param unit the microseconds between two values of the column
 */
record TemporalType(long unit) implements KeyType {
    static final long SECOND = 1_000_000;
    static final long DAY = 86_400 * SECOND;

    private static final Pattern DELIMITED = Pattern.compile("(\\d{4}|\\d{2})[-/](\\d{1,2})[-/](\\d{1,2})"
            + "(?:[ T](\\d{1,2}):(\\d{1,2})(?::(\\d{1,2})(?:\\.(\\d{1,9}))?)?)?");
    private static final Pattern COMPACT =
            Pattern.compile("(\\d{4}|\\d{2})(\\d{2})(\\d{2})(?:(\\d{2})(\\d{2})(\\d{2})(?:\\.(\\d{1,9}))?)?");
    private static final Pattern ZERO = Pattern.compile("0000-00-00(?: 00:00:00(?:\\.0{1,6})?)?");
    private static final long LAST_SECOND =
            LocalDateTime.of(9999, 12, 31, 23, 59, 59).toEpochSecond(ZoneOffset.UTC) * SECOND;

    /** A time in whole microseconds, and the nanoseconds that were written beyond them. */
    private record Moment(long micros, int nanos) {}

    static TemporalType dateTime(int fractionDigits) {
        return new TemporalType(
                BigDecimal.valueOf(SECOND).movePointLeft(fractionDigits).longValue());
    }

    @Override
    public @Nullable Nearest compared(Literal literal, Dialect dialect) {
        Moment moment = parse(spelling(literal));
        if (moment == null) {
            return null;
        }
        long floor = floor(moment.micros, unit);
        boolean exact = floor == moment.micros && moment.nanos == 0;
        return new Nearest(new Key.Whole(floor), new Key.Whole(exact ? floor : floor + unit));
    }

    @Override
    public @Nullable Key stored(Literal literal, Dialect dialect) {
        String spelling = spelling(literal);
        Moment moment = parse(spelling);
        if (moment == null) {
            boolean zeroed = !dialect.has(SqlMode.ALLOW_INVALID_DATES) && isImpossibleDate(spelling);
            return zeroed || ZERO.matcher(spelling).matches() ? Key.Null.KEY : null;
        }
        long truncated = floor(moment.micros, unit);
        boolean rounds = dialect.version().mariaDb()
                ? dialect.has(SqlMode.TIME_ROUND_FRACTIONAL)
                : !dialect.has(SqlMode.TIME_TRUNCATE_FRACTIONAL);
        if (!rounds) {
            return new Key.Whole(truncated);
        }
        long step = Math.min(unit, SECOND);
        long rounded = floor(floor(moment.micros + (moment.nanos >= 500 ? 1 : 0) + step / 2, step), unit);
        // Servers differ on whether the seventh digit carries, and on whether a fraction can carry into a DATE.
        boolean disputed =
                unit == DAY ? rounded != truncated : unit > 1 && rounded != floor(moment.micros + step / 2, step);
        return disputed || rounded >= LAST_SECOND + SECOND ? null : new Key.Whole(rounded);
    }

    /** Such as February 30, for which a lenient server stores the zero date. A zero day or month may be kept. */
    private static boolean isImpossibleDate(String spelling) {
        Matcher parts = DELIMITED.matcher(spelling);
        if (!parts.matches() || part(parts, 1) < 100 || part(parts, 2) == 0) {
            return false;
        }
        return part(parts, 2) > 12
                || part(parts, 3) > YearMonth.of(part(parts, 1), part(parts, 2)).lengthOfMonth();
    }

    private static long floor(long micros, long step) {
        return micros - Math.floorMod(micros, step);
    }

    /** Empty for a literal that cannot be read as a date. */
    private static String spelling(Literal literal) {
        if (literal instanceof Literal.Text text) {
            return new String(text.bytes(), StandardCharsets.ISO_8859_1);
        }
        if (literal instanceof Literal.Whole whole) {
            return Long.toString(whole.value());
        }
        return literal instanceof Literal.Temporal temporal ? temporal.text() : "";
    }

    private static @Nullable Moment parse(String spelling) {
        Matcher parts = DELIMITED.matcher(spelling);
        if (!parts.matches() && !parts.usePattern(COMPACT).matches()) {
            return null;
        }
        int year = part(parts, 1);
        if (parts.group(1).length() == 2) {
            year += year < 70 ? 2000 : 1900;
        }
        // The server's calendar has no leap day in the year 0.
        if (year == 0) {
            return null;
        }
        int nanos = Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(parts.group(7)), 9, '0'));
        try {
            long seconds = LocalDateTime.of(
                            year, part(parts, 2), part(parts, 3), part(parts, 4), part(parts, 5), part(parts, 6))
                    .toEpochSecond(ZoneOffset.UTC);
            return new Moment(seconds * SECOND + nanos / 1000, nanos % 1000);
        } catch (DateTimeException noSuchDate) {
            return null;
        }
    }

    private static int part(Matcher parts, int group) {
        return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
    }

    @Override
    public Key implicitDefault() {
        return Key.Null.KEY;
    }

    @Override
    public String family() {
        return "datetime";
    }
}
