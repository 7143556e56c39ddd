package io.shardline.server.id;

import io.shardline.catalog.IdSchema;
import io.shardline.catalog.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Leases of snowflake worker ids, in {@code _shardline.id_workers_v1}. A lease reserves a worker id through a
 * millisecond of the ids' own timestamps, and the next holder starts after it. So uniqueness does not need clocks to
 * agree; the expiry only decides when a silent holder's worker id may be taken over.
 */
final class WorkerTable {
    static final long TERM_MILLIS = 30_000;

    /** A clock that is behind by at most this much is waited for. */
    static final long TOLERATED_STEP_MILLIS = 2_000;

    private static final String TABLE = IdSchema.WORKERS;
    private static final String EXPIRY = IdTables.NOW_MILLIS + " + " + TERM_MILLIS;

    /** A worker id, for timestamps after {@code usedThrough} and up to {@code reservedThrough}. */
    record Lease(int worker, long usedThrough, long reservedThrough) {}

    /** A row, and the server's clock when it was read. A released row has an empty holder. */
    private record Entry(int worker, String holder, long reservedThrough, long expiresAt, long serverMillis) {
        /** A time that some proxy's clock has shown. The server's clock vouches for it, since that one may be fast. */
        long witnessedMillis() {
            return Math.min(serverMillis, holder.isEmpty() ? reservedThrough : reservedThrough - TERM_MILLIS);
        }

        boolean availableAt(long nowMillis) {
            return expiresAt < serverMillis && reservedThrough <= nowMillis + TOLERATED_STEP_MILLIS;
        }
    }

    private final String self = UUID.randomUUID().toString();
    private final Primaries primaries;
    private final IdHome home;

    WorkerTable(Primaries primaries, IdHome home) {
        this.primaries = primaries;
        this.home = home;
    }

    static String clockBehind(long millis) {
        return "this proxy's clock is " + millis + " ms behind ids that were already issued";
    }

    Lease acquire(long nowMillis) throws SQLException {
        try (Connection primary = primaries.connect(home)) {
            Map<Integer, Entry> entries =
                    entries(primary).stream().collect(Collectors.toMap(Entry::worker, Function.identity()));
            long witnessed = entries.values().stream()
                    .mapToLong(Entry::witnessedMillis)
                    .max()
                    .orElse(nowMillis);
            if (witnessed - nowMillis > TOLERATED_STEP_MILLIS) {
                throw new SQLException(clockBehind(witnessed - nowMillis));
            }
            long through = nowMillis + TERM_MILLIS;
            for (int worker = 0; worker < SnowflakeCounter.WORKERS; worker++) {
                Entry entry = entries.get(worker);
                if (entry == null ? claim(primary, worker, through) : takeOver(primary, entry, nowMillis, through)) {
                    return new Lease(worker, entry == null ? 0 : entry.reservedThrough(), through);
                }
            }
            throw new SQLException("all " + SnowflakeCounter.WORKERS + " snowflake worker ids are leased");
        }
    }

    private static List<Entry> entries(Connection primary) throws SQLException {
        return IdTables.queryCreating(
                primary,
                IdSchema.CREATE_WORKERS,
                "SELECT worker, holder, reserved_through, expires_at, " + IdTables.NOW_MILLIS + " FROM " + TABLE,
                row -> new Entry(row.getInt(1), row.getString(2), row.getLong(3), row.getLong(4), row.getLong(5)));
    }

    private boolean claim(Connection primary, int worker, long through) throws SQLException {
        String sql = "INSERT IGNORE INTO " + TABLE + " VALUES (?, ?, ?, " + EXPIRY + ")";
        return new Jdbc(primary).execute(sql, worker, self, through) > 0;
    }

    private boolean takeOver(Connection primary, Entry entry, long nowMillis, long through) throws SQLException {
        String sql = "UPDATE " + TABLE + " SET holder = ?, reserved_through = ?, expires_at = " + EXPIRY
                + " WHERE worker = ? AND holder = ? AND reserved_through = ?";
        return entry.availableAt(nowMillis)
                && new Jdbc(primary)
                                .execute(sql, self, through, entry.worker(), entry.holder(), entry.reservedThrough())
                        > 0;
    }

    /** False if another proxy has taken the worker id over. */
    boolean extend(int worker, long throughMillis) throws SQLException {
        try (Connection primary = primaries.connect(home)) {
            String sql = "UPDATE " + TABLE + " SET reserved_through = GREATEST(reserved_through, ?), expires_at = "
                    + EXPIRY + " WHERE worker = ? AND holder = ?";
            return new Jdbc(primary).execute(sql, throughMillis, worker, self) > 0;
        }
    }

    void release(int worker, long usedThroughMillis) throws SQLException {
        try (Connection primary = primaries.connect(home)) {
            String sql = "UPDATE " + TABLE
                    + " SET holder = '', reserved_through = ?, expires_at = 0 WHERE worker = ? AND holder = ?";
            new Jdbc(primary).execute(sql, usedThroughMillis, worker, self);
        }
    }
}
