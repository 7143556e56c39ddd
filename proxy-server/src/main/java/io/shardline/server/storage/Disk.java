package io.shardline.server.storage;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The disk of a server's primary.
 *
 * @param usedBytes by its shards' tables and its binary logs
 * @param capacityBytes as the rules give it, or else what is used and what is free; null if that is not known
 * @param growth null until two samples lie far enough apart
 */
public record Disk(
        String server,

        long usedBytes,
        @Nullable Long capacityBytes,
        @Nullable Growth growth) {
    private static final Duration SPAN_FOR_FORECAST = Duration.ofHours(1);

    /** The change in the bytes in use over some time. */
    public record Growth(long bytes, Duration span) {
        public double bytesPer(Duration unit) {
            return (double) bytes * (double) unit.toNanos() / (double) span.toNanos();
        }
    }

    /** At the present growth; null if it does not grow, or has not been watched for long enough. */
    public @Nullable Double daysLeft() {
        if (capacityBytes == null
                || growth == null
                || growth.bytes() <= 0
                || growth.span().compareTo(SPAN_FOR_FORECAST) < 0) {
            return null;
        }
        return (double) Math.max(0, capacityBytes - usedBytes) / growth.bytesPer(Duration.ofDays(1));
    }
}
