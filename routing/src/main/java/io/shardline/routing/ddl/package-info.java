/**
 * Sends schema changes to every physical table, and refuses those that would not keep their meaning. The entry point
 * is {@link io.shardline.routing.ddl.DdlPlanner}. Its plans serve one execution, and are made on a worker thread.
 */
@NullMarked
package io.shardline.routing.ddl;

import org.jspecify.annotations.NullMarked;
