package io.shardline.migration.cutover;

import com.google.common.base.Throwables;
import io.shardline.config.Daemons;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A span of time that has begun, and ways to wait within it. */
record Deadline(long startNanos, Duration length) {
    private static final long SHORTEST_REST_MILLIS = 2;
    private static final long LONGEST_REST_MILLIS = 50;

    interface Probe<T> {
        Optional<T> get() throws SQLException;
    }

    interface Condition {
        boolean holds() throws SQLException;
    }

    static Deadline after(Duration length) {
        return new Deadline(System.nanoTime(), length);
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    Duration left() {
        Duration left = length.minus(elapsed());
        return left.isNegative() ? Duration.ZERO : left;
    }

    boolean isOver() {
        return left().isZero();
    }

    /** Asks at least once, and less often as time passes. */
    <T> Optional<T> poll(Probe<T> probe) throws SQLException, InterruptedException {
        Optional<T> found = probe.get();
        while (found.isEmpty() && !isOver()) {
            Thread.sleep(Math.max(
                    SHORTEST_REST_MILLIS,
                    Math.min(LONGEST_REST_MILLIS, elapsed().toMillis() / 50)));
            found = probe.get();
        }
        return found;
    }

    boolean sees(Condition condition) throws SQLException, InterruptedException {
        return poll(() -> condition.holds() ? Optional.of(true) : Optional.empty())
                .isPresent();
    }

    /** Runs the step on a thread of its own, which is interrupted if time runs out. */
    boolean finishes(Cutover.Step step) throws SQLException, InterruptedException {
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            step.run();
            return true;
        });
        Daemons.thread("shardline-cutover", task).start();
        try {
            return task.get(left().toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException late) {
            return false;
        } catch (ExecutionException e) {
            Throwable cause = Optional.ofNullable(e.getCause()).orElse(e);
            Throwables.throwIfInstanceOf(cause, SQLException.class);
            Throwables.throwIfUnchecked(cause);
            throw new SQLException(cause);
        } finally {
            task.cancel(true);
        }
    }
}
