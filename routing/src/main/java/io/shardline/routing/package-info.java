/**
 * Turns a statement into statements for shards. {@link io.shardline.routing.Router} is the entry point. Nothing here
 * touches a socket or starts a thread; plans are immutable and shared between threads.
 */
@NullMarked
package io.shardline.routing;

import org.jspecify.annotations.NullMarked;
