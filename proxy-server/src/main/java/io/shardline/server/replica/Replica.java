package io.shardline.server.replica;

import static io.shardline.server.replica.WriteClocks.NEVER;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardline.config.Address;
import io.shardline.server.replica.PositionHistory.Progress;
import io.shardline.server.replica.PositionHistory.Standing;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What is known of one replica: whether it is healthy, and through which moment it is complete. */
final class Replica {
    /** A replica that has not answered a health check for this long is frozen or cut off. */
    private static final long HEALTH_TERM = SECONDS.toNanos(2);

    /** How long a replica stays out after a client's statement lost its connection to it. */
    private static final long REST_AFTER_FAILURE = SECONDS.toNanos(1);

    private final Address address;
    private final PositionHistory history;
    private volatile Standing standing;
    private volatile long healthyUntil = NEVER;
    private @Nullable Progress progress;
    private long restsUntil = NEVER;
    private String problem = "it has not answered yet";

    Replica(Address address, PositionHistory history, long now) {
        this.address = address;
        this.history = history;
        this.standing = new Standing(NEVER, now);
    }

    Address address() {
        return address;
    }

    Standing standing() {
        return standing;
    }

    boolean healthy(long now) {
        return now < healthyUntil;
    }

    boolean inRotation(long now, long maxLagNanos) {
        return healthy(now) && standing.completeThrough() >= now - maxLagNanos;
    }

    /** The age of the oldest position of the primary that the replica is known to lack. */
    Duration lag(long now) {
        return Duration.ofNanos(now - Math.min(now, standing.behindSince()));
    }

    synchronized @Nullable Progress progress() {
        return progress;
    }

    synchronized void reached(Progress reported) {
        progress = reported;
        reassess();
    }

    /** Compares its last known progress with the primary's newest samples. True if it has them all. */
    synchronized boolean reassess() {
        if (progress != null) {
            standing = history.standingOf(progress);
        }
        return standing.behindSince() == Standing.CAUGHT_UP;
    }

    synchronized void passedCheck(long sentNanos) {
        if (sentNanos >= restsUntil) {
            healthyUntil = sentNanos + HEALTH_TERM;
            problem = "it does not answer";
        }
    }

    synchronized void failedCheck(String reason) {
        healthyUntil = NEVER;
        problem = reason;
    }

    synchronized void lostConnection(long now) {
        restsUntil = now + REST_AFTER_FAILURE;
        if (healthy(now)) {
            failedCheck("a connection to it was lost");
        }
    }

    /** Why it is out of rotation; empty if it is in. */
    synchronized String absence(long now, long maxLagNanos) {
        if (inRotation(now, maxLagNanos)) {
            return "";
        }
        if (!healthy(now)) {
            return problem;
        }
        return standing.completeThrough() == NEVER
                ? "it has none of this proxy's writes to the primary: it is far behind, or copies another server"
                : "it is more than max-lag behind";
    }
}
