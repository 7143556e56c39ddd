package io.shardline.catalog;

import io.shardline.catalog.RelocationPlan.Rename;
import io.shardline.routing.schema.GenerationNames;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The renames of a cutover. Its DDL runs on a connection that holds a user lock, and whoever settles the cutover next ends
 * that connection first, so that no statement of a dead or frozen process can land afterwards.
 */
final class Fence {
    private static final String LOCK = "shardline:cutover";
    private static final int TAKEOVER_SECONDS = 10;

    private Fence() {}

    static void takeOver(Jdbc jdbc) throws SQLException {
        long holder = jdbc.number("SELECT IF(IS_USED_LOCK(?) = CONNECTION_ID(), -1, IS_USED_LOCK(?))", LOCK, LOCK);
        if (holder > 0) {
            jdbc.disconnect(holder);
        }
        if (holder >= 0 && jdbc.number("SELECT GET_LOCK(?, ?)", LOCK, TAKEOVER_SECONDS) != 1) {
            throw new SQLException("another process holds the lock '" + LOCK + "'");
        }
    }

    static void requireHeld(Jdbc jdbc) throws SQLException {
        if (jdbc.number("SELECT IS_USED_LOCK(?) = CONNECTION_ID()", LOCK) != 1) {
            throw new SQLException("the lock '" + LOCK + "' has been lost");
        }
    }

    static void release(Jdbc jdbc) throws SQLException {
        jdbc.execute("DO RELEASE_LOCK(?)", LOCK);
    }

    /** Carries out one server's share of these renames, unless that has been done. A server does all or none of them. */
    static void rename(Link link, List<Rename> renames, @Nullable Duration limit) throws SQLException {
        List<Rename> own = renames.stream()
                .filter(rename -> rename.from().server().equals(link.server()))
                .toList();
        if (own.isEmpty() || !isDue(link.jdbc(), own.get(0))) {
            return;
        }
        String sql = own.stream()
                .map(rename -> rename.from().sql() + " TO " + rename.to().sql())
                .collect(Collectors.joining(", ", "RENAME TABLE ", ""));
        if (limit == null) {
            link.jdbc().executeVerbatim(sql);
        } else {
            // The server's own limit is for a caller that freezes meanwhile.
            link.jdbc().execute("SET @wait = @@lock_wait_timeout, lock_wait_timeout = ?", limit.toSeconds() + 1);
            try {
                link.jdbc().executeWithin(limit, sql);
            } finally {
                link.jdbc().execute("SET lock_wait_timeout = @wait");
            }
        }
    }

    /** Rows whose keys the new rules give no table have no shadow in which they could be missed. */
    static void requireNoneLeftBehind(Link link, RelocationPlan plan) throws SQLException {
        for (RelocationPlan.Table table : plan.tables()) {
            for (Rename rename : table.targets().isEmpty() ? table.retired() : List.<Rename>of()) {
                if (rename.from().server().equals(link.server())
                        && table.sources().contains(rename.from())
                        && link.jdbc().number("SELECT 1 FROM " + rename.to().sql() + " LIMIT 1") == 1) {
                    throw new SQLException(rename.from() + " has rows for which the new rules have no table");
                }
            }
        }
    }

    /** Goes by the name with the generation, since a plain one may be that of the table before or after. */
    private static boolean isDue(Jdbc jdbc, Rename rename) throws SQLException {
        boolean fromIsLater = GenerationNames.generationOf(rename.from().table())
                > GenerationNames.generationOf(rename.to().table());
        Location later = fromIsLater ? rename.from() : rename.to();
        return fromIsLater
                == (jdbc.number(
                                "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                                later.schema(),
                                later.table())
                        > 0);
    }
}
