package io.shardline.server.id;

import io.shardline.catalog.IdSchema;
import io.shardline.catalog.Jdbc;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.schema.PhysicalTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How far one table's snowflake ids run ahead of the clock, so that they lie above ids that came from elsewhere, such
 * as a dump from a system with an earlier epoch. It is kept in {@code _shardline.id_leads_v1}, and only ever rises.
 *
 * <p>A rise is at least a day, and a worker lease lasts seconds. So a proxy that has missed one cannot reach the ids of
 * a proxy that has not.
 */
final class SnowflakeLead {
    record Definition(String database, String table, IdHome home, IdColumn column, List<PhysicalTable> tables) {}

    private static final String TABLE = IdSchema.LEADS;
    private static final long LEAST_RISE = Duration.ofDays(1).toMillis();
    /** Following an id above this would leave the table under 20 years of ids. */
    private static final long HIGHEST_FOLLOWED = 6_500_000_000_000_000_000L;

    private static final long TRUST_NANOS = TimeUnit.MILLISECONDS.toNanos(SequenceRow.TRUST_MILLIS);
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Definition definition;
    private final Primaries primaries;
    private final InstantSource clock;
    private final Executor executor;
    /** Negative until it has been read. */
    private final AtomicLong leadMillis = new AtomicLong(-1);

    private CompletableFuture<Void> reading = DONE;
    private long readNanos = System.nanoTime() - TRUST_NANOS;

    SnowflakeLead(Definition definition, Primaries primaries, InstantSource clock, Executor executor) {
        this.definition = definition;
        this.primaries = primaries;
        this.clock = clock;
        this.executor = executor;
    }

    Definition definition() {
        return definition;
    }

    /** Moves an id of the plain clock ahead. Usually complete already. */
    CompletableFuture<Long> shift(long id) {
        return current().thenApply(read -> {
            long shifted = id + (leadMillis.get() << SnowflakeCounter.TIME_SHIFT);
            if (shifted < 0) {
                throw unavailable("its snowflake ids have run out");
            }
            return shifted;
        });
    }

    private synchronized CompletableFuture<Void> current() {
        long now = System.nanoTime();
        boolean known = leadMillis.get() >= 0;
        if (reading.isDone() && (!known || now - readNanos >= TRUST_NANOS)) {
            readNanos = now;
            reading = CompletableFuture.runAsync(() -> raise(0), executor);
            if (known) {
                // Nobody can record a rise on a server that is down, so inserts go on without its answer.
                reading = reading.exceptionally(failure -> null)
                        .completeOnTimeout(null, TRUST_NANOS, TimeUnit.NANOSECONDS);
            }
        }
        return reading;
    }

    /** Completes once every proxy generates only ids above this one. */
    CompletableFuture<Void> observe(long id) {
        long ahead = millisAhead(id) - Math.max(0, leadMillis.get());
        if (ahead <= 0) {
            return DONE;
        }
        // An id from a proxy whose clock is a little fast is only waited out.
        return ahead <= WorkerTable.TOLERATED_STEP_MILLIS
                ? after(ahead)
                : CompletableFuture.runAsync(() -> raise(id), executor)
                        .thenCompose(raised -> after(SequenceRow.QUIET_MILLIS));
    }

    private static CompletableFuture<Void> after(long millis) {
        return new CompletableFuture<Void>().completeOnTimeout(null, millis, TimeUnit.MILLISECONDS);
    }

    private long millisAhead(long id) {
        return id > HIGHEST_FOLLOWED
                ? 0
                : (id >> SnowflakeCounter.TIME_SHIFT) + 1 - (clock.millis() - SnowflakeCounter.EPOCH_MILLIS);
    }

    /** Reads the lead, first raising it past {@code id} if need be; at a table's first use, past its stored ids. */
    private void raise(long id) {
        try (Connection primary = primaries.connect(definition.home())) {
            List<Long> stored = IdTables.queryCreating(
                    primary,
                    IdSchema.CREATE_LEADS,
                    "SELECT lead_millis FROM " + TABLE + " WHERE database_name = ? AND table_name = ?",
                    row -> row.getLong(1),
                    definition.database(),
                    definition.table());
            long lead = stored.isEmpty() ? 0 : stored.get(0);
            long needed = millisAhead(id);
            if (stored.isEmpty()) {
                needed = Math.max(
                        needed,
                        millisAhead(StoredIds.scan(primaries, definition.tables(), definition.column())
                                .highest()));
            }
            if (stored.isEmpty() || needed > lead) {
                // The margin grows, so that a dump in ascending order causes few rises.
                lead = needed > lead ? needed + Math.max(LEAST_RISE, needed / 16) : 0;
                new Jdbc(primary)
                        .execute(
                                "INSERT INTO " + TABLE
                                        + " VALUES (?, ?, ?) ON DUPLICATE KEY UPDATE lead_millis = GREATEST(lead_millis, ?)",
                                definition.database(),
                                definition.table(),
                                lead,
                                lead);
            }
            leadMillis.accumulateAndGet(lead, Math::max);
        } catch (SQLException e) {
            throw unavailable(String.valueOf(e.getMessage()));
        }
    }

    private SqlException unavailable(String reason) {
        return ErrorCode.IDS_UNAVAILABLE.exception(definition.table(), reason);
    }
}
