package io.shardline.catalog.quality;

import io.shardline.config.QualityCheck;
import java.math.BigDecimal;
import java.time.Instant;

/**
 * What one run of a check has counted.
 *
 * @param found the rows that are NULL, that repeat a key, or that were gained since the last run, negative if lost
 */
public record Measure(Instant at, long rows, long found) {
    /** The figure that the check's limit is on. */
    public double share(QualityCheck check) {
        return (double) Math.abs(found) / base(check);
    }

    public boolean fails(QualityCheck check) {
        return BigDecimal.valueOf(Math.abs(found)).compareTo(check.limit().multiply(BigDecimal.valueOf(base(check))))
                > 0;
    }

    private long base(QualityCheck check) {
        return Math.max(1, check.kind() == QualityCheck.Kind.ROW_SWING ? rows - found : rows);
    }
}
