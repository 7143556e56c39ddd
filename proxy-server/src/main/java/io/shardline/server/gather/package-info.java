/**
 * Puts gathered rows into temporary tables on a reserved connection, and takes them out again. The entry point is
 * {@link io.shardline.server.gather.Stage}. It runs on the connection's event loop, and hands stored rows that are many
 * to a worker.
 */
@NullMarked
package io.shardline.server.gather;

import org.jspecify.annotations.NullMarked;
