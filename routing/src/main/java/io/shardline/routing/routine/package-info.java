/**
 * What stored procedures, functions and triggers do. {@link io.shardline.routing.routine.RoutineBody} reads it from
 * their tokens, since a server runs them out of the proxy's sight. Thread-safe.
 */
@NullMarked
package io.shardline.routing.routine;

import org.jspecify.annotations.NullMarked;
