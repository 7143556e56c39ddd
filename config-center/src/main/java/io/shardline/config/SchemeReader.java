package io.shardline.config;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the keys of one layout that make its {@link TableScheme}. */
final class SchemeReader {
    private static final int MAX_TABLES = 4096;

    private enum NegativeKeys {
        WRAP,
        ABSOLUTE
    }

    private enum TablePer {
        SHARD,
        RANGE
    }

    private SchemeReader() {}

    static TableScheme read(YamlMapping layout, FunctionRule function, @Nullable TableFunction tableFunction) {
        boolean perRange = layout.optional("table-per")
                        .map(per -> per.choice(TablePer.class))
                        .orElse(TablePer.SHARD)
                == TablePer.RANGE;
        Periods periods = periods(layout, function, tableFunction);
        if (layout.has("tables")) {
            refuse(layout, "'tables' gives the number of all tables", "tables-per-shard", "table-function", "hot-keys");
        } else if (tableFunction == TableFunction.INTERVAL) {
            refuse(layout, "each shard has a table for each period", "tables-per-shard");
        } else if (perRange || periods != null) {
            refuse(
                    layout,
                    "each " + (perRange ? "range" : "period") + " has one table",
                    "tables-per-shard",
                    "table-function",
                    "hot-keys");
        }
        if (perRange) {
            refuse(layout, "each range names its shard", "block");
        }
        if (!(function instanceof FunctionRule.Mod)
                && tableFunction != TableFunction.MOD
                && tableFunction != TableFunction.SEPARATE_MOD) {
            refuse(layout, "the layout takes no remainder", "negative-keys");
        }
        return new TableScheme(
                layout.optional("table-names")
                        .map(names -> NamePattern.read(names, periods != null))
                        .orElse(null),
                layout.optional("block")
                        .map(block -> block.integer(1, MAX_TABLES))
                        .orElse(1),
                layout.optional("negative-keys")
                                .map(keys -> keys.choice(NegativeKeys.class))
                                .orElse(NegativeKeys.WRAP)
                        == NegativeKeys.ABSOLUTE,
                perRange,
                layout.optional("tables")
                        .map(count -> count.integer(1, MAX_TABLES))
                        .orElse(0),
                periods);
    }

    private static void refuse(YamlMapping layout, String reason, String... keys) {
        for (String key : keys) {
            if (layout.has(key)) {
                throw layout.required(key).error("has no meaning here, since " + reason + "; remove it");
            }
        }
    }

    private static @Nullable Periods periods(
            YamlMapping layout, FunctionRule function, @Nullable TableFunction tableFunction) {
        boolean onEveryShard = tableFunction == TableFunction.INTERVAL;
        if (!onEveryShard && !(function instanceof FunctionRule.Interval)) {
            refuse(layout, "neither 'function' nor 'table-function' is interval", "every", "from", "until");
        }
        if (!onEveryShard && !layout.has("from") && !layout.has("until")) {
            return null;
        }
        Period every = layout.required("every").choice(Period.class);
        YamlValue until = layout.required("until");
        Periods periods = new Periods(every, firstDay(layout.required("from"), every), firstDay(until, every));
        if (periods.count() < 2 || periods.count() > MAX_TABLES) {
            throw until.error("must be 2 to " + MAX_TABLES + " periods after 'from'");
        }
        return periods;
    }

    private static LocalDate firstDay(YamlValue value, Period every) {
        String text = value.text();
        LocalDate day;
        try {
            day = LocalDate.parse(
                    text.matches("\\d{4}") ? text + "-01-01" : text.matches("\\d{4}-\\d\\d") ? text + "-01" : text);
        } catch (DateTimeParseException e) {
            throw value.error(value.quoted() + " is not a date; write it as 2026-01-31, 2026-01 or 2026");
        }
        LocalDate first = switch (every) {
            case DAY -> day;
            case WEEK -> day.with(DayOfWeek.MONDAY);
            case MONTH -> day.withDayOfMonth(1);
            case YEAR -> day.withDayOfYear(1);
        };
        if (day.getYear() < 1000 || day.getYear() > 9999) {
            throw value.error("the year must be 1000 to 9999");
        }
        if (!first.equals(day)) {
            throw value.error("must be the first day of a period, such as " + first);
        }
        return day;
    }

    /** Checks what only the whole layout tells. */
    static void check(LayoutRule rule, YamlMapping layout) {
        boolean counted = rule.scheme().tables() > 0 || (rule.scheme().periods() != null && rule.tablesPerShard() == 1);
        if (!counted && rule.tablesPerShard() % rule.scheme().block() != 0) {
            throw layout.required("block")
                    .error("must divide the number of tables on a shard, " + rule.tablesPerShard());
        }
        if (rule.scheme().names() == null) {
            return;
        }
        TableGrid grid = new TableGrid(rule);
        List<String> names = grid.names("TABLE");
        Set<List<String>> taken = new HashSet<>();
        for (int table = 0; table < names.size(); table++) {
            if (!taken.add(List.of(grid.shardOf(table), names.get(table)))) {
                throw layout.required("table-names")
                        .error("gives two tables of shard " + grid.shardOf(table) + " the name "
                                + Spelling.quote(names.get(table)) + "; add a field that tells them apart");
            }
        }
    }
}
