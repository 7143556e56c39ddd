/**
 * The values of one SELECT block with their names resolved, and pieces of SQL that serve every statement of its shape.
 * The entry point is {@link io.shardline.routing.term.Scope}. Resolving belongs to one thread; its terms are immutable.
 */
@NullMarked
package io.shardline.routing.term;

import org.jspecify.annotations.NullMarked;
