/**
 * Chooses how a query reads several physical tables: by one merge, by steps that spare the shards from sending or locking
 * rows that it will not return, or not at all. The entry point is {@link io.shardline.routing.scatter.ScatterTiers}, which
 * is immutable and shared. The steps of one execution run one after another, on any thread.
 */
@NullMarked
package io.shardline.routing.scatter;

import org.jspecify.annotations.NullMarked;
