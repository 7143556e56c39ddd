package io.shardline.config;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a table's {@code split}. */
final class SplitReader {
    /** Not a duration, whose {@code 12m} would be minutes. */
    private static final Pattern KEEP = Pattern.compile("([1-9]\\d{0,3}) ?(d|days?|w|weeks?|mo|months?|y|years?)");

    private enum Every {
        DAY,
        MONTH
    }

    private SplitReader() {}

    static SplitRule read(YamlValue value, LayoutRule layout) {
        YamlMapping split = value.mapping("by", "every", "zone", "format", "ahead", "keep", "grace");
        if (layout.scheme().periods() != null) {
            throw value.error("layout '" + layout.name() + "' has a table for each period already; use another");
        }
        if (split.has("grace") && !split.has("keep")) {
            throw split.required("grace").error("nothing is retired without 'keep'; add that, or remove this");
        }
        boolean daily = split.required("every").choice(Every.class) == Every.DAY;
        SplitRule rule = new SplitRule(
                TableReader.column(split.required("by")),
                daily ? Period.DAY : Period.MONTH,
                split.optional("zone").map(SplitReader::zone).orElse(ZoneOffset.UTC),
                split.optional("format").map(SplitReader::isCompact).orElse(false),
                split.optional("ahead").map(count -> count.integer(0, 366)).orElse(daily ? 3 : 1),
                split.optional("keep").map(SplitReader::keep).orElse(null),
                split.optional("grace").map(YamlValue::duration).orElse(Duration.ofDays(7)));
        if ((rule.ahead() + 1) * new TableGrid(layout).tableCount() > SplitRule.MAX_TABLES) {
            throw value.error("the coming periods alone would have over " + SplitRule.MAX_TABLES
                    + " tables; lower 'ahead', or the layout's number of tables");
        }
        return rule;
    }

    private static ZoneId zone(YamlValue value) {
        try {
            return ZoneId.of(value.text()).normalized();
        } catch (DateTimeException e) {
            throw value.error(value.quoted() + " is not a time zone; write it as Asia/Shanghai, UTC or \"+08:00\"");
        }
    }

    private static boolean isCompact(YamlValue value) {
        return switch (value.text().toLowerCase(Locale.ROOT)) {
            case "yyyymmdd" -> true;
            case "yyyy-mm-dd" -> false;
            default ->
                throw value.error("unknown format " + value.quoted() + "; expected one of: yyyy-MM-dd, yyyyMMdd");
        };
    }

    private static java.time.Period keep(YamlValue value) {
        Matcher parts = KEEP.matcher(value.text().strip());
        if (!parts.matches()) {
            throw value.error(value.quoted() + " is not a number of days, weeks, months or years; write it as 30d, 8w,"
                    + " 13mo or 2y");
        }
        int count = Integer.parseInt(parts.group(1));
        return switch (parts.group(2).charAt(0)) {
            case 'd' -> java.time.Period.ofDays(count);
            case 'w' -> java.time.Period.ofWeeks(count);
            case 'm' -> java.time.Period.ofMonths(count);
            default -> java.time.Period.ofYears(count);
        };
    }
}
