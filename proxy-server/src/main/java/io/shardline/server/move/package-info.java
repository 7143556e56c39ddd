/**
 * What a move does to clients' statements: it holds them for a cutover, shifts reads, or refuses writes. The control
 * thread steers the {@link io.shardline.server.move.Gatekeeper}. Each session has a
 * {@link io.shardline.server.move.Passage}, which belongs to its event loop.
 */
@NullMarked
package io.shardline.server.move;

import org.jspecify.annotations.NullMarked;
