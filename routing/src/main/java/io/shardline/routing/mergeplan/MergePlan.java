package io.shardline.routing.mergeplan;

import io.shardline.routing.rewrite.Execution;

/** How to run every statement of one shape on several physical tables. It holds no literal's value. */
public interface MergePlan {
    /** Throws {@link io.shardline.protocol.SqlException} where this execution's values rule the plan out. */
    BoundMerge bind(Execution execution);
}
