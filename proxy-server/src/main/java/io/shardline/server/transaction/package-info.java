/**
 * Transactions that span servers, their atomic commit, and its recovery. {@link
 * io.shardline.server.transaction.Transactions} is the entry point; it belongs to one session, and runs on the event
 * loop of that session. {@link io.shardline.server.transaction.Decisions} is shared, and recovers interrupted commits on
 * a thread for each server.
 */
@NullMarked
package io.shardline.server.transaction;

import org.jspecify.annotations.NullMarked;
