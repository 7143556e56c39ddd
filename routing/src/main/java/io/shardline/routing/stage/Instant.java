package io.shardline.routing.stage;

import com.google.common.base.CharMatcher;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * A fetched TIMESTAMP. When clocks go back, two instants have one local time, so the seconds since 1970 come with it.
 *
 * @param local in the session's time zone
 * @param epochSeconds null for the zero value, and for a value that was fetched bare
 * @param readsBack whether the server takes {@code local} for this instant
 */
record Instant(String local, @Nullable String epochSeconds, boolean readsBack) {
    static final String AMBIGUOUS = "occurs twice in the session's time zone; set time_zone to a fixed offset";

    private static final CharMatcher SEPARATOR = CharMatcher.anyOf("=~");

    static Instant of(byte[] value) {
        String text = new String(value, StandardCharsets.US_ASCII);
        int at = SEPARATOR.indexIn(text);
        return at < 0
                ? new Instant(text, null, true)
                : new Instant(text.substring(0, at), text.substring(at + 1), text.charAt(at) == '=');
    }

    /** For one that was not fetched bare. */
    private String inUtc() {
        if (epochSeconds == null) {
            return local;
        }
        int point = epochSeconds.contains(".") ? epochSeconds.indexOf('.') : epochSeconds.length();
        LocalDateTime time = LocalDateTime.ofEpochSecond(Long.parseLong(epochSeconds, 0, point, 10), 0, ZoneOffset.UTC);
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ') + epochSeconds.substring(point);
    }

    /** SQL for this instant on a connection in UTC. */
    String sql(String sessionZone) {
        return isOnlyLocal()
                ? "CONVERT_TZ(" + Literals.quoted(local) + ", " + sessionZone + ", '+00:00')"
                : Literals.quoted(inUtc());
    }

    boolean isOnlyLocal() {
        return epochSeconds == null && !local.startsWith("0000");
    }
}
