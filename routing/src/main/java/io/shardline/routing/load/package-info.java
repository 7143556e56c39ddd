/**
 * Turns the file of a LOAD DATA LOCAL into INSERTs on the logical table, part by part. The entry point is
 * {@link io.shardline.routing.load.Batches}, which one thread uses at a time.
 */
@NullMarked
package io.shardline.routing.load;

import org.jspecify.annotations.NullMarked;
