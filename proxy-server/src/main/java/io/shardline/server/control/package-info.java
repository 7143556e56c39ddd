/**
 * Turns the stored rules and the servers' catalog into the snapshots that statements run under. The entry point is
 * {@link io.shardline.server.control.ControlPlane}, which does all its work on one thread of its own and may be called
 * from any. {@link io.shardline.server.control.ControlPools} lends JDBC connections to other background work.
 */
@NullMarked
package io.shardline.server.control;

import org.jspecify.annotations.NullMarked;
