package io.shardline.config;

import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@code derived} key of a table. */
final class DerivedReader {
    private static final Schedule DAILY = new Schedule(Duration.ofDays(1), null);
    private static final Pattern TIME = Pattern.compile("([01]?\\d|2[0-3]):([0-5]\\d)");

    /** Quoted text and block comments, which are skipped, or else the start of a comment that ends with its line. */
    private static final Pattern LINE_COMMENT = Pattern.compile(
            "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|`[^`]*+`|/\\*.*?\\*/|(#|--\\s)", Pattern.DOTALL);

    private enum Mode {
        LIVE,
        INCREMENTAL,
        FULL
    }

    private DerivedReader() {}

    static DerivedRule read(String name, YamlMapping table) {
        for (String key : List.of("ids", "trusted")) {
            if (table.has(key)) {
                throw table.required(key).error("a derived table takes its keys from its SELECT; remove it");
            }
        }
        YamlMapping derived = table.required("derived")
                .mapping(
                        "select",
                        "refresh",
                        "every",
                        "at",
                        "by",
                        "reconcile",
                        "description",
                        "columns",
                        "local-indexes");
        Refresh refresh = refresh(derived);
        return new DerivedRule(
                name,
                select(derived.required("select")),
                refresh,
                reconcile(derived, refresh),
                derived.unlessBlank("description")
                        .map(text -> text.text().strip())
                        .orElse(""),
                derived.unlessBlank("columns")
                        .map(columns -> columns.mapping()
                                .each((column, text) -> text.text().strip()))
                        .orElse(Map.of()),
                TableReader.columnLists(derived, "local-indexes"));
    }

    private static String select(YamlValue value) {
        String select = value.text().strip();
        if (select.isEmpty()) {
            throw value.error("is empty; give the SELECT whose rows the table is to hold");
        }
        for (Matcher part = LINE_COMMENT.matcher(select); value.joinsLines() && part.find(); ) {
            if (part.group(1) != null) {
                throw value.error("YAML joins these lines, so the comment would swallow what follows it; write"
                        + " 'select: |', or /* ... */");
            }
        }
        return select;
    }

    private static Refresh refresh(YamlMapping derived) {
        Mode mode = derived.optional("refresh")
                .map(value -> value.choice(Mode.class))
                .orElse(Mode.LIVE);
        if (mode != Mode.INCREMENTAL && derived.has("by")) {
            throw derived.required("by").error("only 'refresh: incremental' goes by a column; remove it");
        }
        for (String key : List.of("every", "at")) {
            if (mode == Mode.LIVE && derived.has(key)) {
                throw derived.required(key)
                        .error("a live table has no schedule; remove it, or set 'refresh' to incremental or full");
            }
        }
        return switch (mode) {
            case LIVE -> new Refresh.Live();
            case INCREMENTAL ->
                new Refresh.Incremental(derived.required("by").text().strip(), schedule(derived));
            case FULL -> new Refresh.Full(schedule(derived));
        };
    }

    private static @Nullable Schedule reconcile(YamlMapping derived, Refresh refresh) {
        Optional<YamlValue> given = derived.optional("reconcile");
        if (given.isEmpty()) {
            return refresh instanceof Refresh.Full ? null : DAILY;
        }
        YamlValue value = given.get();
        if (!value.isMapping() && value.text().strip().equalsIgnoreCase("never")) {
            return null;
        }
        if (refresh instanceof Refresh.Full) {
            throw value.error("each full refresh computes all rows anew, so there is nothing to reconcile; remove it");
        }
        return value.isMapping()
                ? schedule(value.mapping("every", "at"))
                : new Schedule(value.positiveDuration(), null);
    }

    /** Of the keys {@code every} and {@code at}, one of which is required. */
    static Schedule schedule(YamlMapping keys) {
        LocalTime at = keys.optional("at").map(DerivedReader::time).orElse(null);
        return new Schedule(
                at != null && !keys.has("every")
                        ? DAILY.every()
                        : keys.required("every").positiveDuration(),
                at);
    }

    private static LocalTime time(YamlValue value) {
        Matcher time = TIME.matcher(value.text().strip());
        if (!time.matches()) {
            throw value.error(value.quoted() + " is not a time of day; write it as in \"02:30\", in UTC");
        }
        return LocalTime.of(Integer.parseInt(time.group(1)), Integer.parseInt(time.group(2)));
    }
}
