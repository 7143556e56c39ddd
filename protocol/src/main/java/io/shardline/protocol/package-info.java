/**
 * The MySQL client/server protocol as values and codecs, for both directions, and the catalogue of errors
 * ({@link io.shardline.protocol.ErrorCode}). Nothing here opens a socket; a stateful codec belongs to one thread.
 */
@NullMarked
package io.shardline.protocol;

import org.jspecify.annotations.NullMarked;
