/**
 * Runs in steps the writes that no shard can do by itself: a query on logical tables finds and locks the rows, and they
 * are then written in batches, all in one transaction. The entry points are {@link io.shardline.routing.write.ChangePlan}
 * for UPDATE and DELETE, and {@link io.shardline.routing.write.InsertedQuery}. Plans are immutable. The steps of one
 * execution run one after another, on its event loop or on workers.
 */
@NullMarked
package io.shardline.routing.write;

import org.jspecify.annotations.NullMarked;
