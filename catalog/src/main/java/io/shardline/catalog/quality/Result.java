package io.shardline.catalog.quality;

import io.shardline.config.QualityCheck;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a check.
 *
 * @param measure of the last run that came to an end
 * @param failedAt when a run last found it over its limit
 * @param error why the last attempt could not run; null once one has
 */
public record Result(
        @Nullable Measure measure,
        @Nullable Instant failedAt,
        @Nullable String error) {
    public static final Result NONE = new Result(null, null, null);

    public Result with(Measure next, QualityCheck check) {
        return new Result(next, next.fails(check) ? next.at() : failedAt, null);
    }

    public Result withError(String reason) {
        return new Result(measure, failedAt, reason);
    }
}
