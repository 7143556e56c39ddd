/**
 * Plans INSERT and REPLACE with VALUES or SET: fills generated ids, and splits the rows by physical table, after a server has evaluated what the proxy cannot tell. The entry
 * point is {@link io.shardline.routing.insert.InsertPlanner}. Plans are immutable, and are bound on event loops; later steps may run on workers.
 */
@NullMarked
package io.shardline.routing.insert;

import org.jspecify.annotations.NullMarked;
