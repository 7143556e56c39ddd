package io.shardline.local;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Polls for a condition that another process brings about. */
public final class Wait {
    private static final Duration USUAL_LIMIT = Duration.ofSeconds(30);
    private static final long PAUSE_MILLIS = 20;

    private Wait() {}

    public static void until(String what, Callable<Boolean> condition) {
        until(what, USUAL_LIMIT, condition);
    }

    /**
     * Returns once the condition holds. A checked exception from it means "not yet"; an unchecked one ends the wait.
     *
     * @param what completes "gave up waiting until ..."
     */
    public static void until(String what, Duration limit, Callable<Boolean> condition) {
        long started = System.nanoTime();
        String message = "gave up after " + limit.toSeconds() + " s waiting until " + what;
        while (true) {
            boolean late = System.nanoTime() - started > limit.toNanos();
            try {
                if (condition.call()) {
                    return;
                }
                if (late) {
                    throw new LocalClusterException(message);
                }
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                if (late) {
                    throw new LocalClusterException(message, e);
                }
            }
            pause(what);
        }
    }

    private static void pause(String what) {
        try {
            Thread.sleep(PAUSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LocalClusterException("interrupted while waiting until " + what);
        }
    }
}
