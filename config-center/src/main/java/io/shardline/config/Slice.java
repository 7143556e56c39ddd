package io.shardline.config;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of the tables that each physical table of a layout is split into. Its suffix follows the name that the layout
 * gives, and is part of the stored format.
 */
public sealed interface Slice {
    /** Groups: the layout's name; the period; the second at which it was retired. */
    Pattern NAME = Pattern.compile("(.+)_(?:undated|spare|(\\d{6}|\\d{8})(?:\\$r(\\d{1,10}))?)", Pattern.DOTALL);

    String suffix(Period every);

    /** Those that every split table has. */
    enum Fixed implements Slice {
        /** Holds the rows without a date. */
        UNDATED,
        /** Empty, and becomes the next new period. A transaction cannot read a table that is younger than its snapshot. */
        SPARE;

        @Override
        public String suffix(Period every) {
            return this == UNDATED ? "_undated" : "_spare";
        }
    }

    record Live(LocalDate period) implements Slice {
        @Override
        public String suffix(Period every) {
            String day = period.format(DateTimeFormatter.BASIC_ISO_DATE);
            return "_" + (every == Period.DAY ? day : day.substring(0, "yyyyMM".length()));
        }
    }

    record Retired(LocalDate period, Instant since) implements Slice {
        /** Its removal has begun, after which it cannot come back. */
        public static Retired doomed(LocalDate period) {
            return new Retired(period, Instant.EPOCH);
        }

        public boolean isDoomed() {
            return since.equals(Instant.EPOCH);
        }

        @Override
        public String suffix(Period every) {
            return new Live(period).suffix(every) + "$r" + since.getEpochSecond();
        }
    }

    static boolean isSpare(String name) {
        return name.endsWith(Fixed.SPARE.suffix(Period.DAY));
    }

    static boolean isUndated(String name) {
        return name.endsWith(Fixed.UNDATED.suffix(Period.DAY));
    }

    /** A name without its suffix; null if it has none. */
    static @Nullable String stem(String name) {
        Matcher parts = NAME.matcher(name);
        return parts.matches() ? parts.group(1) : null;
    }

    /** The live or retired period that a name stands for; null for any other name. */
    static @Nullable Slice dated(String name, Period every) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches() || parts.group(2) == null) {
            return null;
        }
        try {
            LocalDate period = LocalDate.parse(
                    parts.group(2) + (every == Period.DAY ? "" : "01"), DateTimeFormatter.BASIC_ISO_DATE);
            return parts.group(3) == null
                    ? new Live(period)
                    : new Retired(period, Instant.ofEpochSecond(Long.parseLong(parts.group(3))));
        } catch (DateTimeException ofAnotherLength) {
            return null;
        }
    }
}
