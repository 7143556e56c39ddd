/**
 * Runs statements: plans them, borrows connections, and relays or merges the replies.
 * {@link io.shardline.server.execute.StatementExecutor} is the entry point. All of it runs on the event loop of the
 * session; planning, files and JDBC go to worker threads and return to the loop.
 */
@NullMarked
package io.shardline.server.execute;

import org.jspecify.annotations.NullMarked;
