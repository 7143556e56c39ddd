package io.shardline.migration.derived;

import com.google.common.base.Throwables;
import io.shardline.config.Daemons;
import io.shardline.routing.derived.Part;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A pass over all rows of a build: it fills one that is new, and mends one that may have missed changes. */
final class Sweep {
    private static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors() + 1);
    private static final int RANGES_PER_STEP = 2 * THREADS;

    private final Work work;
    private final Ranges ranges;
    private final ExecutorService fillers =
            Executors.newFixedThreadPool(THREADS, job -> Daemons.thread("shardline-derived-fill", job));
    private long written;

    /** @param written the rows that a fill has written before */
    Sweep(Work work, List<String> passed, long written) {
        this.work = work;
        this.ranges = work.ranges(passed);
        this.written = written;
    }

    /** No change is applied meanwhile, so none can be overwritten with an older row. */
    void step() throws SQLException, InterruptedException {
        if (work.plan().build().isComplete()) {
            new Audit(work.plan(), work.clients(), work.rewriter(), null).check(ranges.next());
            return;
        }
        List<Future<Long>> fills = new ArrayList<>();
        while (fills.size() < RANGES_PER_STEP && !ranges.hasEnded()) {
            Part part = ranges.next();
            fills.add(fillers.submit(() -> work.rewriter().replace(part)));
        }
        for (Future<Long> fill : fills) {
            try {
                written += fill.get();
            } catch (ExecutionException e) {
                Throwables.throwIfInstanceOf(Objects.requireNonNull(e.getCause()), SQLException.class);
                throw new IllegalStateException(e.getCause());
            }
        }
    }

    boolean hasEnded() {
        return ranges.hasEnded();
    }

    List<String> passed() {
        return ranges.passed();
    }

    long written() {
        return written;
    }

    /** Waits for the ranges that are being written, which must not come after the work of the next try. */
    void end() throws InterruptedException {
        fillers.shutdownNow();
        fillers.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    }
}
