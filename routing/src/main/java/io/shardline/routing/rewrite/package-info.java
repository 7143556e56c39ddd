/**
 * Writes shard SQL by splicing the client's own bytes. {@link io.shardline.routing.rewrite.Edits} is the immutable part
 * of a plan that says what to replace; {@link io.shardline.routing.rewrite.Execution} and {@link
 * io.shardline.routing.rewrite.ShardSql} belong to one execution, on one thread.
 */
@NullMarked
package io.shardline.routing.rewrite;

import org.jspecify.annotations.NullMarked;
