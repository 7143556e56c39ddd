package io.shardline.catalog;

import io.shardline.config.Secret;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The secret of {@code hash} masks where the rules give none. Every server holds a copy, so any one that is up can tell it,
 * and it outlives the servers that a resharding gives up. Belongs to one thread.
 */
public final class MaskSecret {
    private static final Logger LOG = LoggerFactory.getLogger(MaskSecret.class);
    private static final int BYTES = 32;
    private static final String TABLE = "_shardline.mask_secret_v1";
    private static final String CREATE = "CREATE TABLE IF NOT EXISTS " + TABLE
            + " (only_row TINYINT PRIMARY KEY, made_at_ms BIGINT NOT NULL, secret CHAR(64) NOT NULL) ENGINE = InnoDB";

    /** Should servers ever differ, all proxies settle on the first in this order. */
    private static final Comparator<Copy> OLDEST_FIRST = Comparator.comparingLong(Copy::madeAtMillis)
            .thenComparing(copy -> copy.secret().value());

    private record Copy(long madeAtMillis, Secret secret) {}

    private @Nullable Copy known;

    /**
     * Reads the secret, and gives it to the servers that lack it. It is made only when all servers say that there is none,
     * and is null until then.
     *
     * @param connected by name, those that are up of all {@code servers}
     */
    public @Nullable Secret keep(Map<String, Jdbc> connected, int servers) {
        SortedMap<String, Jdbc> answering = new TreeMap<>();
        Map<String, Copy> copies = new HashMap<>();
        connected.forEach((server, jdbc) -> attempt(server, () -> {
            read(jdbc).ifPresent(copy -> copies.put(server, copy));
            answering.put(server, jdbc);
        }));
        if (known == null && copies.isEmpty() && answering.size() == servers) {
            // Proxies that do this at once meet on the same server, where one wins.
            String first = answering.firstKey();
            Jdbc jdbc = answering.values().iterator().next();
            attempt(first, () -> {
                write(jdbc, "INSERT IGNORE", make());
                read(jdbc).ifPresent(copy -> copies.put(first, copy));
            });
        }
        Copy oldest = Stream.concat(copies.values().stream(), Stream.ofNullable(known))
                .min(OLDEST_FIRST)
                .orElse(null);
        if (oldest == null) {
            return null;
        }
        known = oldest;
        answering.forEach((server, jdbc) -> {
            if (!oldest.equals(copies.get(server))) {
                attempt(server, () -> write(jdbc, "REPLACE", oldest));
            }
        });
        return oldest.secret();
    }

    private static Copy make() {
        byte[] random = new byte[BYTES];
        new SecureRandom().nextBytes(random);
        return new Copy(System.currentTimeMillis(), new Secret(HexFormat.of().formatHex(random)));
    }

    private static Optional<Copy> read(Jdbc jdbc) throws SQLException {
        return jdbc
                .listIfExists(
                        "SELECT made_at_ms, secret FROM " + TABLE,
                        row -> new Copy(row.getLong(1), new Secret(row.getString(2))))
                .stream()
                .findFirst();
    }

    private static void write(Jdbc jdbc, String verb, Copy copy) throws SQLException {
        jdbc.executeCreating(
                CREATE,
                verb + " INTO " + TABLE + " VALUES (1, ?, ?)",
                copy.madeAtMillis(),
                copy.secret().value());
    }

    private interface Step {
        void run() throws SQLException;
    }

    private static void attempt(String server, Step step) {
        try {
            step.run();
        } catch (SQLException e) {
            LOG.warn("Cannot keep the secret of hash masks on {}: {}", server, UnreachableException.reason(e));
        }
    }
}
