package io.shardline.routing.derived;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes conditions on rows of literals so that an index serves them and the router can prune by them. */
final class Conditions {
    static final String NULL = "NULL";
    static final String ALWAYS = "TRUE";

    private static final Pattern DATE =
            Pattern.compile("(?:(?:DATE|TIMESTAMP) ?)?'?(\\d{4})(?:[-/]?(\\d\\d)(?:[-/]?(\\d\\d))?)?(?:[^']*')?");
    private static final int FIRST_YEAR = 1000;
    private static final int LAST_YEAR = 9999;

    private Conditions() {}

    /** True where the operands equal one of the rows, with NULL equal to NULL. */
    static String among(List<Operand> operands, Collection<List<String>> rows) {
        if (operands.isEmpty() || rows.isEmpty()) {
            return rows.isEmpty() ? "FALSE" : ALWAYS;
        }
        List<String> conjuncts = new ArrayList<>();
        for (int i = 0; i < operands.size(); i++) {
            int position = i;
            List<String> values =
                    rows.stream().map(row -> row.get(position)).distinct().toList();
            conjuncts.add(oneOf(operands.get(i), values));
        }
        // The lists above admit every combination of the values.
        if (operands.size() > 1 && rows.size() > 1) {
            conjuncts.add(rowsOf(operands, rows));
        }
        return String.join(" AND ", conjuncts);
    }

    private static String oneOf(Operand operand, List<String> values) {
        Operand.Dating dating = operand.dating();
        List<String> alternatives = new ArrayList<>();
        List<String> dated = new ArrayList<>();
        List<String> others = new ArrayList<>();
        RangeSet<LocalDate> days = TreeRangeSet.create();
        for (String value : values) {
            LocalDate start = dating == null ? null : start(value, dating.unit());
            if (dating != null && start != null) {
                days.add(Range.closedOpen(start, start.plus(1, dating.unit())));
                dated.add(value);
            } else if (value.equals(NULL)) {
                alternatives.add(isNull(operand));
            } else {
                others.add(value);
            }
        }
        if (dating != null && !dated.isEmpty()) {
            List<String> ranges =
                    days.asRanges().stream().map(range -> during(dating, range)).toList();
            alternatives.add(anyOf(ranges) + " AND " + in(operand, dated));
        }
        if (!others.isEmpty()) {
            alternatives.add(in(operand, others));
        }
        return anyOf(alternatives);
    }

    /** A month or a year also has the dates whose day is zero, which come before its first. */
    private static String during(Operand.Dating dating, Range<LocalDate> days) {
        String from = dating.unit() == ChronoUnit.DAYS
                ? " >= '" + days.lowerEndpoint() + "'"
                : " > " + endOf(days.lowerEndpoint().minusDays(1));
        return dating.column() + from + " AND " + dating.column() + " < '" + days.upperEndpoint() + "'";
    }

    private static String endOf(LocalDate day) {
        return "'" + day + " 23:59:59.999999'";
    }

    private static String in(Operand operand, List<String> values) {
        return operand.sql() + " IN (" + String.join(", ", values) + ")";
    }

    private static String rowsOf(List<Operand> operands, Collection<List<String>> rows) {
        List<String> alternatives = new ArrayList<>();
        rows.stream()
                .collect(Collectors.groupingBy(row -> IntStream.range(0, row.size())
                        .filter(i -> !row.get(i).equals(NULL))
                        .boxed()
                        .toList()))
                .forEach((given, alike) -> {
                    List<String> conjuncts = new ArrayList<>();
                    IntStream.range(0, operands.size())
                            .filter(i -> !given.contains(i))
                            .forEach(i -> conjuncts.add(isNull(operands.get(i))));
                    if (!given.isEmpty()) {
                        conjuncts.add(row(given.stream()
                                        .map(i -> operands.get(i).sql())
                                        .toList())
                                + alike.stream()
                                        .map(row ->
                                                row(given.stream().map(row::get).toList()))
                                        .collect(Collectors.joining(", ", " IN (", ")")));
                    }
                    alternatives.add(String.join(" AND ", conjuncts));
                });
        return anyOf(alternatives);
    }

    /** True where the operands sort after a row, in which NULL comes first. */
    static String after(List<Operand> operands, List<String> row) {
        Operand first = operands.get(0);
        String value = row.get(0);
        LocalDate day = first.dayOf() == null ? null : day(value);
        String beyond = value.equals(NULL)
                ? "NOT (" + isNull(first) + ")"
                : day != null ? first.dayOf() + " > " + endOf(day) : first.sql() + " > " + value;
        return operands.size() == 1
                ? beyond
                : anyOf(List.of(beyond, equal(first, value) + " AND " + after(rest(operands), rest(row))));
    }

    /** True where {@link #after} is not. */
    static String upTo(List<Operand> operands, List<String> row) {
        Operand first = operands.get(0);
        String value = row.get(0);
        LocalDate day = first.dayOf() == null ? null : day(value);
        boolean last = operands.size() == 1;
        List<String> alternatives = new ArrayList<>();
        if (value.equals(NULL) ? last : first.nullable()) {
            alternatives.add(isNull(first));
        }
        if (!value.equals(NULL)) {
            alternatives.add(
                    day != null
                            ? first.dayOf() + (last ? " <= " + endOf(day) : " < '" + day + "'")
                            : first.sql() + (last ? " <= " : " < ") + value);
        }
        if (!last) {
            alternatives.add(equal(first, value) + " AND " + upTo(rest(operands), rest(row)));
        }
        return anyOf(alternatives);
    }

    /** True from the start of one day up to the start of another. */
    static String within(Operand operand, LocalDate from, LocalDate until) {
        String value = operand.dayOf() != null ? operand.dayOf() : operand.sql();
        return value + " >= '" + from + "' AND " + value + " < '" + until + "'";
    }

    /** The day of a literal of a date or a time; null unless it and its neighbours are days of the calendar. */
    static @Nullable LocalDate day(String literal) {
        return start(literal, ChronoUnit.DAYS);
    }

    /** Likewise, the first day of the day, month or year that a literal starts with. */
    private static @Nullable LocalDate start(String literal, ChronoUnit unit) {
        Matcher date = DATE.matcher(literal);
        if (!date.matches()) {
            return null;
        }
        String month = unit == ChronoUnit.YEARS ? "1" : date.group(2);
        String day = unit == ChronoUnit.DAYS ? date.group(3) : "1";
        int year = Integer.parseInt(date.group(1));
        try {
            return month == null || day == null || year < FIRST_YEAR || year >= LAST_YEAR
                    ? null
                    : LocalDate.of(year, Integer.parseInt(month), Integer.parseInt(day));
        } catch (DateTimeException zeroOrInvalid) {
            return null;
        }
    }

    private static String equal(Operand operand, String value) {
        return oneOf(operand, List.of(value));
    }

    /** On a NOT NULL date column, IS NULL would match the zero date. */
    private static String isNull(Operand operand) {
        Operand.Dating dating = operand.dating();
        if (dating != null) {
            return "(" + dating.column() + " IS NULL OR " + dating.column() + " < '" + FIRST_YEAR + "-01-01') AND "
                    + operand.sql() + " <=> NULL";
        }
        return operand.nullable() ? operand.sql() + " <=> NULL" : "FALSE";
    }

    private static String anyOf(List<String> alternatives) {
        return alternatives.size() == 1 ? alternatives.get(0) : "(" + String.join(" OR ", alternatives) + ")";
    }

    private static String row(List<String> values) {
        return values.size() == 1 ? values.get(0) : "(" + String.join(", ", values) + ")";
    }

    private static <T> List<T> rest(List<T> list) {
        return list.subList(1, list.size());
    }
}
