/**
 * Finds deadlocks that span servers, which no single server can see, and ends one transaction of each. The entry point
 * is {@link io.shardline.server.deadlock.DeadlockDetector}. It works on threads of its own, and asks the servers nothing
 * while no transaction that spans servers is blocked.
 */
@NullMarked
package io.shardline.server.deadlock;

import org.jspecify.annotations.NullMarked;
