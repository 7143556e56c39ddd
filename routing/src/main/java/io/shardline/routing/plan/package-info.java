/**
 * What the router hands to the server: a {@link io.shardline.routing.plan.Plan} for a statement's shape, and the {@link
 * io.shardline.routing.plan.Route} that it yields for one execution. Also the rules that every planner shares: which
 * names a user can reach, and what functions do. Everything here is immutable and may be used from any thread.
 */
@NullMarked
package io.shardline.routing.plan;

import org.jspecify.annotations.NullMarked;
