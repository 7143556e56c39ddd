/**
 * How much the servers hold. {@link io.shardline.server.storage.StorageSampler} is the entry point: it samples on a thread
 * of its own, and any thread may read its latest {@link io.shardline.server.storage.Storage}.
 */
@NullMarked
package io.shardline.server.storage;

import org.jspecify.annotations.NullMarked;
