/**
 * Plans the merge tier: for a SELECT that each shard can run on its own rows, the SQL that the shards get and the
 * {@link io.shardline.routing.merge.Merge} that makes one server's answer of their results. The entry point is
 * {@link io.shardline.routing.mergeplan.MergePlanner}. Planning belongs to one thread; its plans are immutable and shared.
 */
@NullMarked
package io.shardline.routing.mergeplan;

import org.jspecify.annotations.NullMarked;
