package io.shardline.catalog.move;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The runner's latest figures.
 *
 * @param totalRows an estimate
 * @param lag how far the change stream is behind; null if none runs
 * @param timeLeft null if unknown
 */
public record Progress(
        long rows,
        long totalRows,
        long rowsPerSecond,
        @Nullable Duration lag,
        @Nullable Duration timeLeft) {
    public static final Progress NONE = new Progress(0, 0, 0, null, null);
}
