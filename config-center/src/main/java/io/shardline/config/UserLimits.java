package io.shardline.config;

import java.time.Duration;

/**
 * How much of one proxy a user may take. A limit of zero is none.
 *
 * @param concurrency how many of the user's sessions may use the servers at once
 * @param queueTimeout how long a further session waits for its turn
 */
public record UserLimits(int connections, int concurrency, Duration queueTimeout, Scatter scatter) {
    public static final UserLimits NONE = new UserLimits(0, 0, Duration.ofSeconds(30), Scatter.ALLOW);

    /** Whether a statement may go to all shards for want of a key. */
    public enum Scatter {
        ALLOW,
        DENY
    }
}
