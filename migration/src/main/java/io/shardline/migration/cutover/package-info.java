/**
 * The runner's side of the read shift and the cutover, in either direction. The entry point is
 * {@link io.shardline.migration.cutover.Cutover}, whose methods block and belong to one thread.
 */
@NullMarked
package io.shardline.migration.cutover;

import org.jspecify.annotations.NullMarked;
