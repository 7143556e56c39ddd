package io.shardline.server.backend;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/**
 * How many more statements one loop's lanes may prepare on a server. Its {@code max_prepared_stmt_count} is shared with
 * every other proxy and client, so lanes leave half of it free.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Without an answer, there is no allowance.
final class PrepareAllowance {
    private static final long RENEWAL_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_AT_ONCE = 1024;
    /** Other loops and proxies see the same room at the same time. */
    private static final int SHARE_OF_ROOM = 8;
    /** One in so many reads is considered, so a frequent statement is soon prepared, and a rare one hardly ever. */
    private static final int SAMPLE = 8;

    /** Hashes of statements that were asked about. One with a trace id or another literal may never come again. */
    private final int[] seen = new int[MOST_AT_ONCE];

    private long renewedNanos = System.nanoTime() - RENEWAL_NANOS;
    private long left;

    /** Whether to prepare a read's statement. May queue questions on the connection. */
    boolean grants(int statementHash, BackendConnection connection, long nowNanos) {
        int slot = Math.floorMod(statementHash, seen.length);
        boolean repeated = seen[slot] == statementHash;
        seen[slot] = statementHash;
        if (!repeated || ThreadLocalRandom.current().nextInt(SAMPLE) != 0) {
            return false;
        }
        if (nowNanos - renewedNanos >= RENEWAL_NANOS) {
            renewedNanos = nowNanos;
            left = 0;
            connection
                    .select("SELECT @@global.max_prepared_stmt_count LIMIT 1")
                    .thenAcceptBoth(
                            connection.select("SHOW GLOBAL STATUS LIKE 'Prepared_stmt_count'"), (limit, used) -> {
                                long room = Long.parseLong(limit.text(0, 0)) / 2 - Long.parseLong(used.text(0, 1));
                                left = Math.min(MOST_AT_ONCE, room / SHARE_OF_ROOM);
                            });
        }
        return left-- > 0;
    }
}
