/**
 * Streaming operators that turn the text-protocol rows of several shards into one server's answer, comparing and
 * combining raw row bytes by the server's own rules. The entry point is {@link io.shardline.routing.merge.Merge}. A
 * merge is a value; the rows that it opens belong to one thread, and never block.
 */
@NullMarked
package io.shardline.routing.merge;

import org.jspecify.annotations.NullMarked;
