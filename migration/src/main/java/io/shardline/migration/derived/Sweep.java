package io.shardline.migration.derived;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A pass over all rows of a build: it fills one that is new, and mends one that may have missed changes. */
final class Sweep {
    /** Its threads end it one after another, and so leave cores idle. */
    private static final Duration FILLING_STEP = Duration.ofSeconds(5);

    private final Work work;
    private final Ranges ranges;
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
            ranges.next(new Audit(work.plan(), work.clients(), work.rewriter(), null)::check);
            return;
        }
        AtomicLong rows = new AtomicLong();
        if (ranges.next(
                FILLING_STEP,
                Rewriter.WIDTH,
                part -> rows.addAndGet(work.rewriter().replace(part)))) {
            written += rows.get();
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
}
