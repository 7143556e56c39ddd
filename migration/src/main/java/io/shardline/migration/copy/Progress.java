package io.shardline.migration.copy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How far a flow has got.
 *
 * @param rowsEstimated from the servers' statistics until the copy is done
 * @param rowsPerSecond of the copy, over the last few seconds
 * @param changesApplied since this process started the flow
 * @param lag the age of the oldest change that may not have been applied
 * @param timeLeft of the copy; null while that is not known
 * @param waitingFor what holds the flow up, to follow the words "waiting for"
 */
public record Progress(
        boolean copied,
        long rowsCopied,
        long rowsEstimated,
        double rowsPerSecond,
        long changesApplied,
        Duration lag,
        @Nullable Duration timeLeft,
        @Nullable String waitingFor) {}
