package io.shardline.routing.gather;

import com.google.common.primitives.Longs;
import io.shardline.routing.model.Limit;
import io.shardline.routing.rewrite.Execution;

/** Reads the numbers of a LIMIT. */
final class RowCounts {
    /** More than any table holds, and safe to add to. */
    private static final long ENDLESS = Long.MAX_VALUE / 4;

    private RowCounts() {}

    static long count(Limit limit, Execution execution) {
        return read(limit.count(), execution);
    }

    /** How many rows it skips and returns. */
    static long reach(Limit limit, Execution execution) {
        return count(limit, execution) + (limit.offset() == Limit.ABSENT ? 0 : read(limit.offset(), execution));
    }

    private static long read(int planned, Execution execution) {
        int token = execution.token(planned);
        Long number = Longs.tryParse(execution.tokens().source(token, token + 1));
        return number == null ? ENDLESS : Math.min(number, ENDLESS);
    }
}
