/**
 * What the SELECT of a derived table means. {@link io.shardline.routing.derived.Reading#of} gives its {@link
 * io.shardline.routing.derived.Definition}: the statements that make a build, and that recompute the parts of it which a
 * change of a source can reach. The servers evaluate all of them. Everything here is immutable once built.
 */
@NullMarked
package io.shardline.routing.derived;

import org.jspecify.annotations.NullMarked;
