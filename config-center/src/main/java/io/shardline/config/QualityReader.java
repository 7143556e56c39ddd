package io.shardline.config;

import io.shardline.config.QualityCheck.Kind;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the {@code quality} key of a table. */
final class QualityReader {
    private static final Schedule HOURLY = new Schedule(Duration.ofHours(1), null);
    private static final Pattern PERCENTAGE = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?) ?%|0");

    private final Map<String, QualityCheck> checks = new LinkedHashMap<>();

    private QualityReader() {}

    static QualityRule read(String table, YamlValue value) {
        YamlMapping quality = value.mapping("every", "at", "row-swing", "null-rate", "duplicates");
        QualityReader reader = new QualityReader();
        quality.optional("row-swing").ifPresent(limit -> reader.add(Kind.ROW_SWING, List.of(), share(limit), limit));
        quality.optional("null-rate").ifPresent(reader::addNullRates);
        quality.optional("duplicates").ifPresent(keys -> keys.nonEmptyItems().forEach(reader::addKey));
        if (reader.checks.isEmpty()) {
            throw value.error("checks nothing; add 'row-swing', 'null-rate' or 'duplicates'");
        }
        return new QualityRule(
                table,
                quality.has("every") || quality.has("at") ? DerivedReader.schedule(quality) : HOURLY,
                List.copyOf(reader.checks.values()));
    }

    private void addNullRates(YamlValue rates) {
        if (!rates.isMapping()) {
            throw rates.error("give each column with its limit, as in {email: 5%}");
        }
        rates.mapping()
                .oneOrMore((column, limit) -> limit)
                .forEach((column, limit) ->
                        add(Kind.NULL_RATE, List.of(TableReader.column(column, limit)), share(limit), limit));
    }

    private void addKey(YamlValue item) {
        if (item.isMapping()) {
            YamlMapping key = item.mapping("key", "limit");
            add(Kind.DUPLICATES, TableReader.key(key.required("key")), share(key.required("limit")), item);
        } else {
            add(Kind.DUPLICATES, TableReader.key(item), BigDecimal.ZERO, item);
        }
    }

    private void add(Kind kind, List<String> columns, BigDecimal limit, YamlValue place) {
        QualityCheck check = new QualityCheck(kind, columns, limit);
        if (kind != Kind.ROW_SWING && limit.compareTo(BigDecimal.ONE) > 0) {
            throw place.error("a share of the rows is at most 100%");
        }
        if (check.name().length() > QualityCheck.LONGEST_NAME) {
            throw place.error("the names of these columns are over " + QualityCheck.LONGEST_NAME
                    + " characters together; check a shorter key");
        }
        if (checks.put(check.name(), check) != null) {
            throw place.error("this is checked twice; remove one entry");
        }
    }

    /** A bare 0.5 could mean a half, or half a percent. */
    private static BigDecimal share(YamlValue value) {
        Matcher percentage = PERCENTAGE.matcher(value.text().strip());
        if (!percentage.matches()) {
            throw value.error(value.quoted() + " is not a percentage; write it as in 20% or 0.5%");
        }
        return percentage.group(1) == null ? BigDecimal.ZERO : new BigDecimal(percentage.group(1)).movePointLeft(2);
    }
}
