package io.shardline.migration.verify.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One row that is not as it should be.
 *
 * @param key such as {@code id=7}
 * @param cause what is known of the row as a whole
 */
public record Difference(
        Kind kind,
        String key,
        List<Column> columns,
        @Nullable String cause) {
    public enum Kind {
        /** Only the source has it. */
        MISSING,
        /** Only the target has it. */
        EXTRA,
        CHANGED,
        /** The two sides hold its key a different number of times. */
        DUPLICATED,
        /** It is not in the table where the rules look for it. */
        MISPLACED,
        /** It kept changing on both sides, so nothing can be said of it. */
        UNSETTLED
    }

    /** The values are for display, and may be cut short. Null is SQL's. */
    public record Column(
            String name,
            @Nullable String source,
            @Nullable String target,
            @Nullable String cause) {}
}
