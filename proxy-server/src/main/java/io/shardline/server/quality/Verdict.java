package io.shardline.server.quality;

import io.shardline.catalog.quality.Measure;
import io.shardline.catalog.quality.Result;
import io.shardline.config.QualityCheck;
import io.shardline.config.QualityRule;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A check's last result, judged by its present limit.
 *
 * @param age of that result; until there is one, how long this proxy has waited for it
 */
public record Verdict(String database, QualityRule rule, QualityCheck check, Result result, Duration age) {
    boolean hasFailed() {
        Measure measure = result.measure();
        return measure != null && measure.fails(check);
    }

    boolean isOverdue() {
        return age.compareTo(rule.schedule().allowedAge()) > 0;
    }

    public String state() {
        if (result.error() != null) {
            return "error";
        } else if (hasFailed()) {
            return "failed";
        } else if (isOverdue()) {
            return "overdue";
        }
        return result.measure() == null ? "pending" : "passed";
    }

    /** Why it cannot run, or else what it has found. */
    public @Nullable String detail() {
        Measure measure = result.measure();
        if (measure == null || result.error() != null) {
            return result.error();
        }
        return switch (check.kind()) {
            case ROW_SWING ->
                measure.found() == 0
                        ? measure.rows() + " rows"
                        : "from " + (measure.rows() - measure.found()) + " to " + measure.rows() + " rows";
            case NULL_RATE -> "NULL in " + measure.found() + " of " + measure.rows() + " rows";
            case DUPLICATES -> "a repeated key in " + measure.found() + " of " + measure.rows() + " rows";
        };
    }
}
