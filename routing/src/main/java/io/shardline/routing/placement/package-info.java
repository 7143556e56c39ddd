/**
 * Decides in which physical table a row lies, reading key values as the server compares and stores them. The entry
 * point is {@link io.shardline.routing.placement.Placement}. What it computes is a stored format, described in
 * docs/storage.md and pinned by golden values. Everything here is immutable.
 */
@NullMarked
package io.shardline.routing.placement;

import org.jspecify.annotations.NullMarked;
