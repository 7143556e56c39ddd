package io.shardline.routing.placement;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import io.shardline.config.RulesException;
import io.shardline.routing.lex.Dialect;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of one column as days. Keys sort as their days do, so a range of days is a range of keys. */
final class Days {
    private static final String SIGNS = "0123456789-";
    private static final LocalDate FIRST = LocalDate.of(1, 1, 1);
    private static final LocalDate LAST = LocalDate.of(9999, 12, 31);

    private final KeyColumn column;
    private final boolean compact;
    private final DateTimeFormatter format;

    /** For a string column: the weight of each of the {@link #SIGNS}. */
    private final List<byte[]> weights;

    /** Throws {@link RulesException} if the column cannot hold dates. */
    Days(KeyColumn column, boolean compactStrings) {
        KeyType type = column.type();
        this.column = column;
        this.compact = type instanceof NumberType || (type instanceof StringType && compactStrings);
        this.format = compact ? DateTimeFormatter.BASIC_ISO_DATE : DateTimeFormatter.ISO_LOCAL_DATE;
        if (type instanceof StringType string
                && string.length() < LAST.format(format).length()) {
            throw new RulesException("column '" + column.name() + "' is too short for dates such as "
                    + LAST.format(format) + (compact ? "" : "; for 20260131, give its split 'format: yyyyMMdd'"));
        }
        if (type instanceof NumberType && !(type.holdsIntegers() && column.holds(LAST.format(format)))) {
            throw new RulesException("column '" + column.name() + "' cannot hold dates such as 20260131");
        }
        this.weights = type instanceof StringType
                ? SIGNS.chars()
                        .mapToObj(sign -> ((Key.Weights) column.ruleValue(Character.toString(sign))).bytes())
                        .toList()
                : List.of();
    }

    /** How its values are spelled. Part of the fingerprint. */
    String spelling() {
        return compact ? "yyyyMMdd" : "yyyy-MM-dd";
    }

    /** NULL, and what a lenient server stores for want of a value: the zero date, 0 or the empty string. */
    List<Key> undated() {
        return List.of(Key.Null.KEY, column.type().implicitDefault());
    }

    /** Null for a key that is no date. */
    @Nullable
    LocalDate dayOf(Key key) {
        if (key instanceof Key.Weights string) {
            return parse(spell(string.bytes()));
        }
        if (!(key instanceof Key.Whole whole)) {
            return null;
        }
        if (column.type() instanceof TimestampType timestamp) {
            return timestamp.dayOf(whole);
        }
        return column.type() instanceof TemporalType ? wallDay(whole) : parse(Long.toString(whole.value()));
    }

    private static LocalDate wallDay(Key.Whole moment) {
        return LocalDate.ofEpochDay(Math.floorDiv(moment.value(), TemporalType.DAY));
    }

    private String spell(byte[] key) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < key.length; ) {
            int from = at;
            int sign = IntStream.range(0, weights.size())
                    .filter(each -> startsWith(key, from, weights.get(each)))
                    .findFirst()
                    .orElse(-1);
            if (sign < 0) {
                return "";
            }
            text.append(SIGNS.charAt(sign));
            at += weights.get(sign).length;
        }
        return text.toString();
    }

    private static boolean startsWith(byte[] key, int from, byte[] weight) {
        return Arrays.equals(key, from, Math.min(key.length, from + weight.length), weight, 0, weight.length);
    }

    @Nullable
    LocalDate parse(String text) {
        try {
            LocalDate day = LocalDate.parse(text, format);
            return text.length() == spelling().length() && !day.isBefore(FIRST) ? day : null;
        } catch (DateTimeException noDate) {
            return null;
        }
    }

    /** The keys of these days, and of those between them. */
    Range<Key> between(LocalDate first, LocalDate last) {
        KeyType type = column.type();
        return type instanceof TemporalType || type instanceof TimestampType
                ? Range.closedOpen(startOf(first), startOf(last.plusDays(1)))
                : Range.closed(startOf(first), startOf(last));
    }

    private Key startOf(LocalDate day) {
        if (column.type() instanceof TimestampType timestamp) {
            return timestamp.startOf(day);
        }
        return column.type() instanceof TemporalType ? midnight(day) : column.ruleValue(day.format(format));
    }

    private static Key.Whole midnight(LocalDate day) {
        return new Key.Whole(day.toEpochDay() * TemporalType.DAY);
    }

    /** The keys for which {@code DATE(column)} may be one of these, which are keys of a DATE. */
    KeySet on(KeySet dates, Dialect dialect) {
        return dates.isAny()
                ? dates
                : KeySet.union(
                        dates.ranges().stream().map(range -> on(range, dialect)).toList());
    }

    private KeySet on(Range<Key> dates, Dialect dialect) {
        boolean hasFirst = dates.hasLowerBound() && dates.lowerEndpoint() instanceof Key.Whole;
        LocalDate first = hasFirst ? day(dates.lowerEndpoint(), dates.lowerBoundType(), 1) : FIRST;
        LocalDate last = dates.hasUpperBound() && dates.upperEndpoint() instanceof Key.Whole
                ? day(dates.upperEndpoint(), dates.upperBoundType(), -1)
                : LAST;
        if (first.isAfter(last) || first.isAfter(LAST) || last.isBefore(FIRST)) {
            return KeySet.ANY;
        }
        Range<Key> keys = column.type() instanceof TimestampType
                ? Range.closedOpen(
                        TimestampType.earliest(midnight(first), dialect),
                        TimestampType.latest(midnight(last.plusDays(1)), dialect))
                : between(first, last.isAfter(LAST) ? LAST : last);
        return new KeySet(hasFirst ? keys : Range.upTo(keys.upperEndpoint(), keys.upperBoundType()));
    }

    private static LocalDate day(Key bound, BoundType type, int inward) {
        return wallDay((Key.Whole) bound).plusDays(type == BoundType.OPEN ? inward : 0);
    }
}
