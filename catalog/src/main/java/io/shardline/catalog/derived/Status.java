package io.shardline.catalog.derived;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the maintainer last said of a derived table.
 *
 * @param batch rises with each batch of changes, and with each refresh
 * @param freshAsOf the build that serves reflects every change committed before this
 * @param reconciledAt when it was last compared with its SELECT
 * @param repairedRows how many rows those comparisons have put right, in all
 * @param builtRows the rows written so far to a build that is not complete
 * @param error why the last attempt failed; null once one has succeeded
 */
public record Status(
        long batch,
        @Nullable Instant freshAsOf,
        @Nullable Instant reconciledAt,
        long repairedRows,
        long builtRows,
        @Nullable String error) {
    public static final Status NONE = new Status(0, null, null, 0, 0, null);
}
