package io.shardline.catalog;

import io.shardline.routing.lex.Dialect;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The time zones that only a server can define: its system's, and its global one where Java lacks that name.
 *
 * @param system an abbreviation, which several zones share
 * @param learned by name, in upper case
 */
public record ServerZones(String global, String system, Map<String, ZoneRules> learned) {
    private static final String SYSTEM = "SYSTEM";

    /** No zone has changed its clocks and changed them back within this time. */
    private static final long STEP = Duration.ofDays(3).toSeconds();

    /** The square root of the most steps that the range of a TIMESTAMP has, or more. */
    private static final int SIDE = 129;

    private static final String OFFSET_AT_T = "TIMESTAMPDIFF(SECOND, %1$s, CONVERT_TZ(%1$s, '+00:00', ?))"
            .formatted("TIMESTAMP'1970-01-01 00:00:00' + INTERVAL t SECOND");

    /** The clocks change after {@code from}, and no later than {@code to}. */
    private record Change(long from, long to, int before, int after) {
        long middle() {
            return (from + to) / 2;
        }

        Change given(int atMiddle) {
            return atMiddle == before
                    ? new Change(middle(), to, before, after)
                    : new Change(from, middle(), before, after);
        }

        ZoneOffsetTransition transition() {
            ZoneOffset old = ZoneOffset.ofTotalSeconds(before);
            return ZoneOffsetTransition.of(
                    LocalDateTime.ofEpochSecond(to, 0, old), old, ZoneOffset.ofTotalSeconds(after));
        }
    }

    /** @param earlier the last reading, unless the server's settings have changed since */
    static ServerZones read(Jdbc jdbc, @Nullable ServerZones earlier) throws SQLException {
        List<String> names = jdbc.list(
                        "SELECT @@global.time_zone, @@system_time_zone",
                        row -> List.of(row.getString(1), row.getString(2)))
                .get(0);
        String global = names.get(0);
        String system = names.get(1);
        if (earlier != null && earlier.global.equals(global) && earlier.system.equals(system)) {
            return earlier;
        }
        Map<String, ZoneRules> learned = new HashMap<>();
        learned.put(SYSTEM, system.equals("UTC") ? ZoneOffset.UTC.getRules() : learn(jdbc, SYSTEM));
        if (!global.equals(SYSTEM) && Dialect.zoneNamed(global) == null) {
            learned.put(global.toUpperCase(Locale.ROOT), learn(jdbc, global));
        }
        return new ServerZones(global, system, Map.copyOf(learned));
    }

    /** Samples a zone's offset over the range of a TIMESTAMP, and bisects each change. */
    private static ZoneRules learn(Jdbc jdbc, String zone) throws SQLException {
        String numbers = IntStream.range(0, SIDE)
                .mapToObj(n -> "SELECT " + n + " AS n")
                .collect(Collectors.joining(" UNION ALL "));
        List<Integer> offsets = jdbc.list(
                "SELECT " + OFFSET_AT_T + " FROM (SELECT (a.n * " + SIDE + " + b.n + 1) * " + STEP + " AS t FROM ("
                        + numbers + ") a, (" + numbers + ") b) steps WHERE t < ? ORDER BY t",
                row -> row.getInt(1),
                zone,
                Dialect.endOfTimestamps(jdbc.version()));
        List<Change> changes = new ArrayList<>();
        for (int at = 1; at < offsets.size(); at++) {
            if (!offsets.get(at).equals(offsets.get(at - 1))) {
                changes.add(new Change(at * STEP, (at + 1) * STEP, offsets.get(at - 1), offsets.get(at)));
            }
        }
        while (changes.stream().anyMatch(change -> change.to() - change.from() > 1)) {
            String middles = changes.stream()
                    .map(change -> "SELECT " + change.middle() + " AS t")
                    .collect(Collectors.joining(" UNION ALL "));
            List<Integer> found = jdbc.list(
                    "SELECT " + OFFSET_AT_T + " FROM (" + middles + ") middles ORDER BY t", row -> row.getInt(1), zone);
            for (int at = 0; at < changes.size(); at++) {
                changes.set(at, changes.get(at).given(found.get(at)));
            }
        }
        ZoneOffset first = ZoneOffset.ofTotalSeconds(offsets.get(0));
        return ZoneRules.of(
                first,
                first,
                List.of(),
                changes.stream().map(Change::transition).toList(),
                List.of());
    }

    /** Those of the first, with only the zones that all define alike. */
    public static ServerZones common(Collection<ServerZones> servers) {
        ServerZones first = servers.iterator().next();
        Map<String, ZoneRules> shared = new HashMap<>(first.learned);
        servers.forEach(server -> shared.entrySet().retainAll(server.learned.entrySet()));
        return new ServerZones(first.global, first.system, Map.copyOf(shared));
    }

    /** The rules of a session's {@code time_zone}, which is empty for the global one; null if they are not known. */
    public @Nullable ZoneRules named(String name) {
        String zone = name.isEmpty() ? global : name;
        ZoneRules own = learned.get(zone.toUpperCase(Locale.ROOT));
        return own != null ? own : Dialect.zoneNamed(zone);
    }
}
