package io.shardline.server.id;

import java.sql.SQLException;

/** Where the proxies share one table's sequence. Its methods block, and one thread calls them at a time. */
sealed interface SequenceStore permits SequenceTable, RedisSequence {
    /** The row, and the store's clock when it was read. */
    record Reading(SequenceRow row, long nowMillis) {
        long millisUntilQuiet() {
            return row.millisUntilQuiet(nowMillis);
        }
    }

    /** Creates the row if it is missing. */
    Reading read() throws SQLException;

    /** Stores {@code changed} in one step, unless the row is no longer {@code expected}. */
    boolean replace(SequenceRow expected, SequenceRow changed) throws SQLException;
}
