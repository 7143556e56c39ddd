package io.shardline.migration.verify;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Guesses how two values came to differ. */
final class Causes {
    private static final Duration ZONE_STEP = Duration.ofMinutes(15);
    private static final Duration WIDEST_ZONES = Duration.ofHours(26);

    private Causes() {}

    static @Nullable String of(Family family, @Nullable String source, @Nullable String target) {
        if (source == null || target == null) {
            return "NULL in the " + (source == null ? Side.SOURCE : Side.TARGET) + " only";
        }
        return switch (family) {
            case EXACT, FLOAT -> ofNumbers(family, new BigDecimal(source), new BigDecimal(target));
            case MOMENT -> ofMoments(source, target);
            case TEXT -> ofTexts(source, target);
            case BINARY -> ofPrefixes(source, target);
            case TIME -> null;
        };
    }

    private static @Nullable String ofNumbers(Family family, BigDecimal source, BigDecimal target) {
        if (family == Family.FLOAT) {
            return Floats.close(source.doubleValue(), target.doubleValue(), 1e-5) ? "float precision" : null;
        }
        return rounds(source, target) || rounds(target, source) ? "rounding" : null;
    }

    private static boolean rounds(BigDecimal exact, BigDecimal rough) {
        int scale = Math.max(0, rough.stripTrailingZeros().scale());
        return exact.setScale(scale, RoundingMode.HALF_UP).compareTo(rough) == 0;
    }

    private static @Nullable String ofMoments(String source, String target) {
        Duration shift;
        try {
            shift = Duration.between(
                    LocalDateTime.parse(source.replace(' ', 'T')), LocalDateTime.parse(target.replace(' ', 'T')));
        } catch (DateTimeParseException e) {
            // A date alone, or a zero date.
            return null;
        }
        Duration size = shift.abs();
        if (size.toSeconds() == 0) {
            return "fractional seconds";
        }
        if (size.compareTo(WIDEST_ZONES) > 0 || size.toNanos() % ZONE_STEP.toNanos() != 0 || size.toHours() == 24) {
            return null;
        }
        return String.format(
                Locale.ROOT,
                "time zone (%s%02d:%02d)",
                shift.isNegative() ? "-" : "+",
                size.toHours(),
                size.toMinutesPart());
    }

    private static @Nullable String ofTexts(String source, String target) {
        if (source.equals(target)) {
            return null;
        }
        if (source.stripTrailing().equals(target.stripTrailing())) {
            return "trailing space";
        }
        if (source.equalsIgnoreCase(target)) {
            return "letter case";
        }
        if (isMisread(source, target) || isMisread(target, source)) {
            return "charset (UTF-8 read as a single-byte or GBK text)";
        }
        if (isReplaced(source, target) || isReplaced(target, source)) {
            return "charset (characters replaced)";
        }
        return ofPrefixes(source, target);
    }

    private static boolean isMisread(String right, String garbled) {
        byte[] bytes = right.getBytes(StandardCharsets.UTF_8);
        // MySQL's latin1 is Windows-1252, with the five gaps filled by control characters.
        String lenient = garbled.replaceAll("[\\x81\\x8d\\x8f\\x90\\x9d]", "\uFFFD");
        return garbled.equals(new String(bytes, StandardCharsets.ISO_8859_1))
                || Stream.of("windows-1252", "GBK")
                        .anyMatch(name -> lenient.equals(new String(bytes, Charset.forName(name))));
    }

    /** A server puts a question mark for each character that it cannot hold, or for each of its bytes. */
    private static boolean isReplaced(String right, String lossy) {
        int[] kept = lossy.codePoints()
                .filter(point -> point != '?' && point != 0xFFFD)
                .toArray();
        if (kept.length == lossy.codePointCount(0, lossy.length())) {
            return false;
        }
        int matched = 0;
        boolean lost = false;
        for (int point : right.codePoints().toArray()) {
            if (matched < kept.length && kept[matched] == point) {
                matched++;
            } else if (point > 0x7F) {
                lost = true;
            } else if (point != '?') {
                return false;
            }
        }
        return lost && matched == kept.length;
    }

    private static @Nullable String ofPrefixes(String source, String target) {
        return source.length() > target.length() && source.startsWith(target) ? "truncated" : null;
    }
}
