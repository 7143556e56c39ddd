package io.shardline.config;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of a layout's physical tables, such as <code>{table}_{index:2}</code>. */
public record NamePattern(String text) {
    private static final Pattern FIELD =
            Pattern.compile("\\{(?:(table|yyyy|yy|MM|M|dd|d)|(index|local|shard)(?:\\+(\\d{1,6}))?(?::([1-9]))?)}");

    /**
     * Where a physical table lies.
     *
     * @param local its place among the tables of its shard
     * @param period the first day that it holds; null unless there is a table for each period
     */
    record Place(int index, int local, int shard, @Nullable LocalDate period) {}

    static NamePattern read(YamlValue value, boolean hasPeriods) {
        if (value.isMapping()) {
            throw value.error("put the pattern in quotes, as in \"{table}_{index}\"");
        }
        String text = value.text();
        String rest = FIELD.matcher(text).replaceAll("x");
        if (rest.chars().anyMatch(c -> "{}$".indexOf(c) >= 0)) {
            throw value.error(
                    "a pattern's fields are {table}, {index}, {local}, {shard}, {yyyy}, {yy}, {MM}, {M}, {dd} and"
                            + " {d}; {index:2} pads a number with zeros, and {index+1} counts from 1");
        }
        Names.table(rest, value);
        if (!hasPeriods && FIELD.matcher(text).results().anyMatch(NamePattern::isDate)) {
            throw value.error("only a table for each period has a date; give 'every', 'from' and 'until'");
        }
        return new NamePattern(text);
    }

    static NamePattern ofPeriods(Period every) {
        return new NamePattern(
                switch (every) {
                    case YEAR -> "{table}_{yyyy}";
                    case MONTH -> "{table}_{yyyy}{MM}";
                    case WEEK, DAY -> "{table}_{yyyy}{MM}{dd}";
                });
    }

    private static boolean isDate(MatchResult field) {
        return field.group(1) != null && !field.group(1).equals("table");
    }

    String name(String table, Place place) {
        return FIELD.matcher(text).replaceAll(field -> Matcher.quoteReplacement(value(field, table, place)));
    }

    private static String value(MatchResult field, String table, Place place) {
        if (isDate(field)) {
            return Objects.requireNonNull(place.period())
                    .format(DateTimeFormatter.ofPattern(field.group(1), Locale.ROOT));
        }
        if (field.group(1) != null) {
            return table;
        }
        int number = switch (field.group(2)) {
            case "index" -> place.index();
            case "local" -> place.local();
            default -> place.shard();
        };
        number += field.group(3) == null ? 0 : Integer.parseInt(field.group(3));
        String digits = Integer.toString(number);
        return field.group(4) == null
                ? digits
                : "0".repeat(Math.max(0, Integer.parseInt(field.group(4)) - digits.length())) + digits;
    }

    /** Matches the names that a table would have under any numbers and dates. */
    Pattern anyOf(String table) {
        return Pattern.compile("\\Q"
                + FIELD.matcher(text)
                        .replaceAll(field -> Matcher.quoteReplacement("\\E"
                                + ("table".equals(field.group(1))
                                        ? Pattern.quote(table)
                                        : isDate(field) && field.group(1).length() > 1
                                                ? "\\d{" + field.group(1).length() + "}"
                                                : "\\d+")
                                + "\\Q"))
                + "\\E");
    }
}
