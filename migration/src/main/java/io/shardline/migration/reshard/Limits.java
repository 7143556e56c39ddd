package io.shardline.migration.reshard;

import io.shardline.migration.copy.Throttle;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a command changes about a move's throttle. Null leaves a limit as it is. */
public record Limits(
        @Nullable Long rowsPerSecond,
        @Nullable Duration maxReplicaLag,
        @Nullable Integer threads) {
    Throttle over(Throttle throttle) {
        return new Throttle(
                Objects.requireNonNullElse(rowsPerSecond, throttle.rowsPerSecond()),
                Objects.requireNonNullElse(maxReplicaLag, throttle.maxReplicaLag()),
                Objects.requireNonNullElse(threads, throttle.threads()));
    }
}
