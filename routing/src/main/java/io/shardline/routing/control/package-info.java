/**
 * Statements that act on the session rather than on tables. {@link io.shardline.routing.control.ControlParser} reads
 * them straight from the tokens; it keeps no state.
 */
@NullMarked
package io.shardline.routing.control;

import org.jspecify.annotations.NullMarked;
