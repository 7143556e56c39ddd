/**
 * Connections to the database servers, and their pools. {@link io.shardline.server.backend.Pools} is the entry point.
 * A connection belongs to one event loop at a time: all its methods are called, and all its futures complete, there.
 */
@NullMarked
package io.shardline.server.backend;

import org.jspecify.annotations.NullMarked;
