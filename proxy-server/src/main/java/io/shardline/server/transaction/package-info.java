/**
 * Transactions that span servers, and their atomic commit. {@link io.shardline.server.transaction.Transactions} is
 * the entry point; it belongs to one session, and runs on the event loop of that session.
 */
@NullMarked
package io.shardline.server.transaction;

import org.jspecify.annotations.NullMarked;
