/**
 * Rewrites a grouping query so that the shards aggregate their own rows before anything is gathered. The result is SQL on
 * logical tables, with one server's answer to the original. The entry point is {@link
 * io.shardline.routing.partial.PartialAggregation}. Planning belongs to one thread; its result is immutable and shared.
 */
@NullMarked
package io.shardline.routing.partial;

import org.jspecify.annotations.NullMarked;
