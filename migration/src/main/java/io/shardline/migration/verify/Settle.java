package io.shardline.migration.verify;

import java.sql.SQLException;

/** Waits until the target has every change that the source had committed before the call. */
@FunctionalInterface
public interface Settle {
    /** For a target that nothing is known to feed: only time settles it. */
    Settle BY_TIME = () -> {};

    void await() throws SQLException, InterruptedException;
}
