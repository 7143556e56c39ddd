package io.shardline.server.move;

import io.shardline.catalog.move.Attendance;
import io.shardline.config.Daemons;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the runner to vouch for the shadows, once for all the reads that have arrived since it last asked. Thread-safe. */
final class Freshness implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Freshness.class);
    private static final CompletableFuture<Boolean> UNPROVEN = CompletableFuture.completedFuture(false);
    private static final Duration LONGEST_WAIT = Duration.ofMillis(200);
    private static final long POLL_MILLIS = 1;
    private static final long PROBE_MILLIS = 250;

    /** Shared, so that no later request of this proxy has a number that was granted already. */
    private static final AtomicLong TICKETS = new AtomicLong();

    private final Attendance attendance;
    private final String proxy;
    private final ScheduledExecutorService thread = Daemons.scheduler("shardline-read-shift");

    /** Not yet asked for, so it can serve every read that arrives meanwhile. Guarded by {@code this}. */
    private @Nullable CompletableFuture<Boolean> next;

    /** False after a request went unanswered. Reads then do not wait, until a probe is answered in time. */
    private volatile boolean answered = true;

    Freshness(Attendance attendance, String proxy) {
        this.attendance = attendance;
        this.proxy = proxy;
    }

    synchronized CompletableFuture<Boolean> prove() {
        CompletableFuture<Boolean> proof = next;
        if (proof == null) {
            proof = new CompletableFuture<Boolean>()
                    .completeOnTimeout(false, LONGEST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
            next = proof;
            try {
                var unused = thread.schedule(this::round, answered ? 0 : PROBE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (RejectedExecutionException closed) {
                return UNPROVEN;
            }
        }
        return answered ? proof : UNPROVEN;
    }

    private void round() {
        CompletableFuture<Boolean> proof;
        synchronized (this) {
            proof = next;
            next = null;
        }
        answered = ask();
        if (proof != null) {
            proof.complete(answered);
        }
    }

    private boolean ask() {
        Attendance.Request request = new Attendance.Request(proxy, TICKETS.incrementAndGet());
        long end = System.nanoTime() + LONGEST_WAIT.toNanos();
        try {
            attendance.ask(request);
            do {
                Thread.sleep(POLL_MILLIS);
                if (attendance.isGranted(request)) {
                    return true;
                }
            } while (System.nanoTime() - end < 0);
        } catch (SQLException | RuntimeException e) {
            LOG.debug("Reads stay on the old layout for now", e);
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
        if (next != null) {
            next.complete(false);
        }
    }
}
