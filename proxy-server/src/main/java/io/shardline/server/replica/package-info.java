/**
 * Read-write splitting: which node may answer a read. {@link io.shardline.server.replica.ReadBalancer} is the entry
 * point. Event loops call it without locking; background threads watch the servers and publish what they learn through
 * volatile fields. Every time is a {@link System#nanoTime()} reading, so no wall clock is trusted.
 */
@NullMarked
package io.shardline.server.replica;

import org.jspecify.annotations.NullMarked;
