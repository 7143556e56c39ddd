/**
 * Answers SHOW and DESCRIBE with logical names only. The entry point is {@link io.shardline.routing.show.ShowPlanner}.
 * Its plans serve one execution.
 */
@NullMarked
package io.shardline.routing.show;

import org.jspecify.annotations.NullMarked;
