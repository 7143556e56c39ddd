/**
 * Masks. {@link io.shardline.routing.mask.Masker} puts a masked SELECT in the place of each masked table that a client's
 * statement reads, before it is planned, so no tier knows of masks and none can get at a clear value. What cannot be
 * rewritten so is refused. All of it is immutable.
 */
@NullMarked
package io.shardline.routing.mask;

import org.jspecify.annotations.NullMarked;
