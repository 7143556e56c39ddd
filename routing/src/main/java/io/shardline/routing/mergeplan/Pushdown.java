package io.shardline.routing.mergeplan;

import io.shardline.routing.merge.SortKey;
import io.shardline.routing.merge.Step;
import io.shardline.routing.term.Fragment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How one SELECT is divided between the shards and the merge. Select list, FROM and WHERE always go to the shards. */
record Pushdown(Clauses shard, List<SortKey> mergeOrder, List<Step> steps) {
    /**
     * The other clauses of the shard statement.
     *
     * @param limit whether the result can be made from each shard's first offset + count rows
     */
    record Clauses(
            boolean distinct,
            List<Fragment> groupBy,
            @Nullable Fragment having,
            List<Fragment> orderBy,
            boolean limit) {}
}
