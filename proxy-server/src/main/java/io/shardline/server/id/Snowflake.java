package io.shardline.server.id;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.shardline.protocol.ErrorCode;
import io.shardline.server.id.WorkerTable.Lease;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Snowflake ids under a worker id that is leased from one server at the first use, and renewed while in use. */
final class Snowflake {
    private final WorkerTable workers;
    private final InstantSource clock;
    private final Executor executor;
    private @Nullable SnowflakeCounter counter;
    private int worker;
    private long reservedThrough;

    /** The renewal under way or last made. Its value is why it failed, or empty. */
    private CompletableFuture<String> renewal = CompletableFuture.completedFuture("");

    private long nextEarlyRenewal;

    Snowflake(WorkerTable workers, InstantSource clock, Executor executor) {
        this.workers = workers;
        this.clock = clock;
        this.executor = executor;
    }

    CompletableFuture<Long> take(String table, int count) {
        if (count > SnowflakeCounter.IDS_PER_MILLISECOND) {
            return CompletableFuture.failedFuture(ErrorCode.LIMIT_EXCEEDED.exception("it needs " + count
                    + " consecutive ids, and snowflake gives at most " + SnowflakeCounter.IDS_PER_MILLISECOND));
        }
        CompletableFuture<Long> first = new CompletableFuture<>();
        attempt(table, count, first);
        return first;
    }

    private void attempt(String table, int count, CompletableFuture<Long> first) {
        Runnable retry = () -> attempt(table, count, first);
        Runnable outcome;
        synchronized (this) {
            outcome = decide(table, count, first, retry);
        }
        outcome.run();
    }

    /** Returns what to do once the lock is released. */
    private Runnable decide(String table, int count, CompletableFuture<Long> first, Runnable retry) {
        long now = clock.millis();
        if (now <= SnowflakeCounter.EPOCH_MILLIS || now > SnowflakeCounter.LAST_MILLIS) {
            return () -> refuse(first, table, "this proxy's clock is outside the years 2024 to 2093");
        }
        if (counter == null || now > reservedThrough) {
            CompletableFuture<String> renewed = renew();
            return () -> onceDone(renewed, retry, table, first);
        }
        long wait = counter.millisToWait(now, count);
        if (wait > WorkerTable.TOLERATED_STEP_MILLIS + 1) {
            return () -> refuse(first, table, WorkerTable.clockBehind(wait));
        }
        if (wait > 0) {
            return () -> CompletableFuture.delayedExecutor(wait, MILLISECONDS, executor)
                    .execute(retry);
        }
        if (reservedThrough - now < WorkerTable.TERM_MILLIS * 2 / 3 && now >= nextEarlyRenewal) {
            nextEarlyRenewal = now + 1000;
            CompletableFuture<String> unused = renew();
        }
        long id = counter.take(now, count);
        return () -> first.complete(id);
    }

    private void onceDone(
            CompletableFuture<String> renewed, Runnable retry, String table, CompletableFuture<Long> first) {
        CompletableFuture<Void> unused = renewed.thenAccept(failure -> {
            if (failure.isEmpty()) {
                retry.run();
            } else {
                refuse(first, table, failure);
            }
        });
    }

    private static void refuse(CompletableFuture<Long> first, String table, String reason) {
        first.completeExceptionally(ErrorCode.IDS_UNAVAILABLE.exception(table, reason));
    }

    private CompletableFuture<String> renew() {
        if (renewal.isDone()) {
            boolean holds = counter != null;
            int held = worker;
            renewal = CompletableFuture.supplyAsync(() -> extendOrAcquire(holds, held), executor);
        }
        return renewal;
    }

    private String extendOrAcquire(boolean holds, int held) {
        try {
            long now = clock.millis();
            if (holds && workers.extend(held, now + WorkerTable.TERM_MILLIS)) {
                extended(now + WorkerTable.TERM_MILLIS);
            } else {
                acquired(workers.acquire(now));
            }
            return "";
        } catch (SQLException | RuntimeException e) {
            return String.valueOf(e.getMessage());
        }
    }

    private synchronized void extended(long throughMillis) {
        reservedThrough = Math.max(reservedThrough, throughMillis);
    }

    private synchronized void acquired(Lease lease) {
        long usedThrough = Math.max(lease.usedThrough(), counter == null ? 0 : counter.lastMillis());
        counter = new SnowflakeCounter(lease.worker(), usedThrough, new SplittableRandom());
        worker = lease.worker();
        reservedThrough = lease.reservedThrough();
    }

    /** Frees the worker id for the next proxy, noting the last millisecond that was used. */
    void release() throws SQLException {
        int held;
        long usedThrough;
        synchronized (this) {
            if (counter == null) {
                return;
            }
            held = worker;
            usedThrough = counter.lastMillis();
            counter = null;
        }
        workers.release(held, usedThrough);
    }
}
