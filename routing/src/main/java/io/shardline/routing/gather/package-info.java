/**
 * The last tier of a query: its tables are fetched as <i>inputs</i>, and one server evaluates the client's own text over
 * them. Whole tables would always be right; all else here only takes away rows that cannot change the result.
 *
 * <p>{@link io.shardline.routing.gather.GatherPlan} is the entry point. It is made once for a shape, on a worker, and is
 * then immutable. A {@code Gathering} belongs to one execution, whose steps run one after another.
 */
@NullMarked
package io.shardline.routing.gather;

import org.jspecify.annotations.NullMarked;
