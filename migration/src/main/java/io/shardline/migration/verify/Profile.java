package io.shardline.migration.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardline.migration.verify.Distribution.Group;
import io.shardline.migration.verify.report.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The aggregates of one column of one side. Their arithmetic is exact, so neither layout nor order changes a digit. */
final class Profile {
    private static final List<String> POSITIONS =
            List.of("minimum", "first quartile", "median", "third quartile", "maximum");
    private static final int TOP = 3;
    private static final MathContext DIGITS = MathContext.DECIMAL64;

    /**
     * @param identity what must be equal; null if no row gives the aggregate a value
     * @param scale for an aggregate of floats, the size that a tolerance is a share of; else NaN
     */
    record Figure(@Nullable String shown, @Nullable String identity, double scale) {
        static Figure exact(@Nullable String value) {
            return new Figure(value, value, Double.NaN);
        }

        boolean agrees(Figure other, double tolerance) {
            if (identity == null || other.identity == null || Double.isNaN(scale)) {
                return Objects.equals(identity, other.identity);
            }
            double distance = new BigDecimal(identity)
                    .subtract(new BigDecimal(other.identity))
                    .abs()
                    .doubleValue();
            return distance <= tolerance * Math.min(Double.MAX_VALUE, Math.max(scale, other.scale));
        }
    }

    private final ColumnPair column;
    private final boolean floats;
    private final long count;
    private final List<Group> positions = new ArrayList<>();
    private final List<Group> top = new ArrayList<>();
    private final Map<String, Figure> figures = new LinkedHashMap<>();
    private long seen;
    private long distinct;
    private BigDecimal sum = BigDecimal.ZERO;
    private BigDecimal squares = BigDecimal.ZERO;
    private double magnitude;
    private long shortest = Long.MAX_VALUE;
    private long longest;

    private Profile(ColumnPair column, long count) {
        this.column = column;
        this.floats = column.family() == Family.FLOAT;
        this.count = count;
    }

    /** By name; both sides get the same names. */
    static Map<String, Figure> of(ColumnPair column, Distribution values) {
        Profile profile = new Profile(column, values.values());
        long rows = values.values() + values.nulls();
        String rate =
                String.format(Locale.ROOT, "%.2f%% (%d)", 100.0 * values.nulls() / Math.max(1, rows), values.nulls());
        profile.figures.put("null rate", new Figure(rate, Long.toString(values.nulls()), Double.NaN));
        if (!column.isJsonOfTwoSpellings()) {
            values.forEach(profile::add);
            profile.finish();
        }
        return profile.figures;
    }

    private void add(Group group) {
        distinct++;
        seen += group.rows();
        // By nearest rank, so each quartile is a value that occurs.
        while (positions.size() < POSITIONS.size() && seen * 4 >= count * positions.size()) {
            positions.add(group);
        }
        BigDecimal rows = BigDecimal.valueOf(group.rows());
        BigDecimal number = group.number();
        if (number != null) {
            sum = sum.add(number.multiply(rows));
            squares = squares.add(number.multiply(number).multiply(rows));
            magnitude += floats ? Math.abs(number.doubleValue()) / count * group.rows() : 0;
        } else if (column.family().isString()) {
            long length = length(group);
            sum = sum.add(BigDecimal.valueOf(length).multiply(rows));
            shortest = Math.min(shortest, length);
            longest = Math.max(longest, length);
            if (top.size() < TOP || group.rows() > top.get(TOP - 1).rows()) {
                top.add(group);
                top.sort(Comparator.comparingLong(Group::rows).reversed());
                top.subList(Math.min(TOP, top.size()), top.size()).clear();
            }
        }
    }

    private long length(Group group) {
        if (column.isLarge()) {
            return Long.parseLong(new String(group.value(), 0, Distribution.LENGTH_DIGITS, ISO_8859_1));
        }
        return column.family() == Family.BINARY
                ? group.value().length
                : new String(group.value(), UTF_8).codePoints().count();
    }

    private void finish() {
        if (!floats) {
            figures.put("distinct", Figure.exact(Long.toString(distinct)));
        }
        if (column.family().isString()) {
            finishStrings();
            return;
        }
        String unit = column.family() == Family.TIME ? " in seconds" : "";
        if (column.family() != Family.MOMENT) {
            BigDecimal rows = BigDecimal.valueOf(Math.max(1, count));
            BigDecimal spread = squares.multiply(rows).subtract(sum.multiply(sum));
            put("sum" + unit, sum, magnitude * count);
            put("average" + unit, sum.divide(rows, DIGITS), magnitude);
            put("deviation" + unit, spread.sqrt(MathContext.DECIMAL128).divide(rows, DIGITS), magnitude);
        }
        for (int at = 0; at < POSITIONS.size(); at++) {
            Group group = count == 0 ? null : positions.get(at);
            BigDecimal number = group == null ? null : group.number();
            if (number == null) {
                figures.put(
                        POSITIONS.get(at) + unit,
                        Figure.exact(group == null ? null : new String(group.value(), UTF_8)));
            } else {
                put(POSITIONS.get(at) + unit, number, Math.abs(number.doubleValue()));
            }
        }
        if (column.family() == Family.MOMENT) {
            figures.put(
                    "span",
                    Figure.exact(count == 0 ? null : span(positions.get(0), positions.get(POSITIONS.size() - 1))));
        }
    }

    private static @Nullable String span(Group first, Group last) {
        try {
            return Words.count(ChronoUnit.DAYS.between(day(first), day(last)), "day");
        } catch (DateTimeParseException e) {
            // A zero date.
            return null;
        }
    }

    private static LocalDate day(Group group) {
        return LocalDate.parse(new String(group.value(), 0, "0000-00-00".length(), ISO_8859_1));
    }

    private void put(String name, BigDecimal value, double scale) {
        String exact = value.stripTrailingZeros().toPlainString();
        String shown = floats ? value.round(DIGITS).toString() : exact;
        figures.put(name, count == 0 ? Figure.exact(null) : new Figure(shown, exact, floats ? scale : Double.NaN));
    }

    private void finishStrings() {
        put("shortest", BigDecimal.valueOf(shortest), 0);
        put("average length", sum.divide(BigDecimal.valueOf(Math.max(1, count)), DIGITS), 0);
        put("longest", BigDecimal.valueOf(longest), 0);
        for (int at = 0; at < TOP; at++) {
            Group group = at < top.size() ? top.get(at) : null;
            figures.put(
                    "top value " + (at + 1),
                    group == null
                            ? Figure.exact(null)
                            : new Figure(
                                    show(group) + " (" + group.rows() + ")",
                                    HexFormat.of().formatHex(group.value()) + " " + group.rows(),
                                    Double.NaN));
        }
    }

    private String show(Group group) {
        byte[] value = group.value();
        byte[] start = Arrays.copyOfRange(value, column.isLarge() ? Distribution.LARGE_HEAD : 0, value.length);
        String more = length(group) > Distribution.LARGE_START ? "..." : "";
        if (column.family() == Family.BINARY) {
            return "x'" + HexFormat.of().formatHex(start, 0, Math.min(start.length, Distribution.LARGE_START)) + "'"
                    + more;
        }
        int[] points = new String(start, UTF_8)
                .codePoints()
                .limit(Distribution.LARGE_START)
                .toArray();
        return "'" + new String(points, 0, points.length) + "'" + more;
    }
}
