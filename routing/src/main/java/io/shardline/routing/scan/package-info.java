/**
 * Reads statements whose grammar is simple enough to need no parser, token by token. The entry point is
 * {@link io.shardline.routing.scan.Cursor}, which belongs to one thread.
 */
@NullMarked
package io.shardline.routing.scan;

import org.jspecify.annotations.NullMarked;
