/**
 * The logical databases and tables of one snapshot, and the physical tables behind them. The entry point is
 * {@link io.shardline.routing.schema.Topology}. Everything here is immutable.
 */
@NullMarked
package io.shardline.routing.schema;

import org.jspecify.annotations.NullMarked;
