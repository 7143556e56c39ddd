/**
 * Reads and writes the entries of global indexes. The entry point is {@link io.shardline.routing.index.IndexUpkeep}.
 * Everything here is immutable, and runs on event loops.
 */
@NullMarked
package io.shardline.routing.index;

import org.jspecify.annotations.NullMarked;
