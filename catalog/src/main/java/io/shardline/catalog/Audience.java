package io.shardline.catalog;

import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Watches the {@link Readers} of some servers, for news that every proxy must have. A proxy that has lost its
 * connection trusts its snapshot for a while yet, so it counts for that long, even once its row is gone. One thread.
 */
public final class Audience {
    private final Duration trust;
    private final Set<String> present = new HashSet<>();

    /** Those whose rows have outlived their connections. */
    private final Set<String> departed = new HashSet<>();

    private long quietFromNanos = System.nanoTime();

    public Audience(Duration trust) {
        this.trust = trust;
    }

    /** Whether every proxy that may still trust its snapshot has read the present generation of these servers. */
    public boolean isInformed(Iterable<Jdbc> servers) throws SQLException {
        Map<String, Boolean> current = new HashMap<>();
        Set<String> gone = new HashSet<>();
        for (Jdbc server : servers) {
            server.forEach(
                    "SELECT r.id, IS_FREE_LOCK(r.id), r.generation >= s.generation"
                            + " FROM _shardline.readers r JOIN _shardline.server s",
                    row -> {
                        if (row.getBoolean(2)) {
                            gone.add(row.getString(1));
                        } else {
                            current.put(row.getString(1), row.getBoolean(3));
                        }
                    });
        }
        long now = System.nanoTime();
        if (!current.keySet().containsAll(present) || !departed.containsAll(gone)) {
            quietFromNanos = now + trust.toNanos();
        }
        present.clear();
        present.addAll(current.keySet());
        departed.clear();
        departed.addAll(gone);
        return now - quietFromNanos >= 0 && !current.containsValue(false);
    }
}
