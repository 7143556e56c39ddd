package io.shardline.migration.reshard;

import com.google.common.base.Throwables;
import io.shardline.catalog.move.Move;
import io.shardline.catalog.move.MoveBook;
import io.shardline.catalog.move.Progress;
import io.shardline.catalog.move.Wish;
import io.shardline.config.Daemons;
import io.shardline.migration.copy.Flow;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps a runner in touch while it waits: shows and records its progress, and passes on what the operator wants. */
final class Oversight {
    /** How long the runner may wait for anything between two calls of {@link #check}. */
    static final Duration TICK = Duration.ofMillis(200);

    private static final long SHORTEST_REST_MILLIS = 20;
    private static final long REPORT_NANOS = Duration.ofSeconds(1).toNanos();

    /** The operator has given the move up. */
    static final class Cancelled extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** How far a step has come. */
    record Figures(
            long rows, long total, long rate, @Nullable Duration timeLeft) {
        static Figures since(long startedNanos, long rows, long total) {
            long rate = Console.rate(rows, startedNanos);
            return new Figures(
                    rows,
                    total,
                    rate,
                    rate == 0 || rows > total ? null : Duration.ofMillis(1000 * (total - rows) / rate));
        }
    }

    private final Runner.Post post;
    private final MoveBook book;
    private final Flow flow;
    private Notes notes;
    private boolean paused;
    private boolean copiedAnew;
    private long reported = System.nanoTime() - REPORT_NANOS;

    Oversight(Runner.Post post, MoveBook book, Flow flow, Notes notes) {
        this.post = post;
        this.book = book;
        this.flow = flow;
        this.notes = notes;
    }

    Notes notes() {
        return notes;
    }

    boolean isPaused() {
        return paused;
    }

    /** Whether the flow was seen to copy since the last call. It does so by itself if it loses its place in a log. */
    boolean takeCopiedAnew() {
        boolean seen = copiedAnew;
        copiedAnew = false;
        return seen;
    }

    void check() throws SQLException {
        check(this::copyFigures);
    }

    private Figures copyFigures() {
        var copy = flow.progress();
        return copy.copied()
                ? new Figures(copy.rowsCopied(), copy.rowsCopied(), 0, null)
                : new Figures(copy.rowsCopied(), copy.rowsEstimated(), (long) copy.rowsPerSecond(), copy.timeLeft());
    }

    private void check(Supplier<Figures> source) throws SQLException {
        post.lease().require();
        follow(book.read());
        var stream = flow.progress();
        copiedAnew |= !stream.copied();
        Figures figures = source.get();
        Progress progress = new Progress(
                figures.rows(),
                Math.max(figures.rows(), figures.total()),
                paused ? 0 : figures.rate(),
                notes.offline() ? null : stream.lag(),
                paused ? null : figures.timeLeft());
        if (System.nanoTime() - reported >= REPORT_NANOS) {
            book.report(progress);
            reported = System.nanoTime();
        }
        String remark = paused ? "; paused" : stream.waitingFor() == null ? "" : "; waiting for " + stream.waitingFor();
        post.console().progress(Console.describe(progress) + remark);
    }

    /** Records the figures at the end of a step, however soon after the last. */
    void checkNow() throws SQLException {
        reported = System.nanoTime() - REPORT_NANOS;
        check();
    }

    private void follow(Move move) {
        if (move.wish() == Wish.CANCEL) {
            throw new Cancelled();
        }
        if (paused != (move.wish() == Wish.PAUSE)) {
            paused = !paused;
            flow.pauseCopy(paused);
            post.console().say(paused ? "Paused until '" + post.console().command("resume") + "'" : "Resumed");
        }
        Notes read = Notes.of(move);
        if (!read.throttle().equals(notes.throttle())) {
            flow.throttle(read.throttle());
            post.console().say("The throttle is now: " + Status.describe(read.throttle()));
        }
        notes = read;
    }

    void awaitUnpaused() throws SQLException, InterruptedException {
        check();
        while (paused) {
            rest(TICK);
        }
    }

    /** For no longer than this, and no longer than a tick. */
    void rest(Duration limit) throws SQLException, InterruptedException {
        Thread.sleep(Math.max(SHORTEST_REST_MILLIS, Math.min(limit.toMillis(), TICK.toMillis())));
        check();
    }

    /** Runs work on another thread, and interrupts it if the move cannot go on. */
    <T> T await(Callable<T> work) throws SQLException, InterruptedException {
        return await(work, this::copyFigures, () -> false).orElseThrow();
    }

    /** The same, but a pause interrupts it too, and it begins again afterwards. */
    <T> T awaitPausably(Callable<T> work, Supplier<Figures> figures) throws SQLException, InterruptedException {
        Optional<T> result;
        do {
            awaitUnpaused();
            result = await(work, figures, this::isPaused);
        } while (result.isEmpty());
        return result.get();
    }

    private <T> Optional<T> await(Callable<T> work, Supplier<Figures> figures, BooleanSupplier giveUp)
            throws SQLException, InterruptedException {
        FutureTask<T> task = new FutureTask<>(work);
        Thread thread = Daemons.thread("shardline-reshard-step", task);
        thread.start();
        try {
            while (!giveUp.getAsBoolean()) {
                try {
                    return Optional.of(task.get(TICK.toMillis(), TimeUnit.MILLISECONDS));
                } catch (TimeoutException e) {
                    check(figures);
                }
            }
            return Optional.empty();
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            Throwables.throwIfInstanceOf(cause, SQLException.class);
            Throwables.throwIfUnchecked(cause);
            throw new IllegalStateException(cause);
        } finally {
            task.cancel(true);
            thread.join();
        }
    }
}
