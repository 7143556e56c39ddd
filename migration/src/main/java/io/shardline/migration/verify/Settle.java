package io.shardline.migration.verify;

import java.sql.SQLException;

/** Waits until the target has every change that the source had committed before the call. */
@FunctionalInterface
public interface Settle {
    /** For a target that nothing is known to feed: only time settles it. */
    Settle BY_TIME = new ByTime(() -> {});

    /** Waits for nothing, so that a call says nothing of the target. */
    record ByTime(Settle check) implements Settle {
        @Override
        public void await() throws SQLException, InterruptedException {
            check.await();
        }
    }

    void await() throws SQLException, InterruptedException;
}
