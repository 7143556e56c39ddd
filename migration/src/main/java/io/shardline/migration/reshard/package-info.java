/**
 * The resharding workflow, which composes the copy, verification and the cutover. The entry point is {@link
 * io.shardline.migration.reshard.Resharding}, with a method for each command. Those block, and belong to one thread. All
 * that outlives a process is in the move's record on the servers.
 */
@NullMarked
package io.shardline.migration.reshard;

import org.jspecify.annotations.NullMarked;
