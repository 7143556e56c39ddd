/**
 * What clients ask for: statements by shape, hot keys and slow statements. {@link io.shardline.server.stats.Statistics}
 * is the entry point, and each session reports through a {@link io.shardline.server.stats.Trace}. An event loop counts
 * in plain fields of its own; readers ask the loops for copies.
 */
@NullMarked
package io.shardline.server.stats;

import org.jspecify.annotations.NullMarked;
