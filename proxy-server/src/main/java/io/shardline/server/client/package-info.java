/**
 * The side of the protocol that faces applications: login, commands, prepared statements and replies.
 * {@link io.shardline.server.client.Listener} is the entry point. Each client stays on one event loop.
 */
@NullMarked
package io.shardline.server.client;

import org.jspecify.annotations.NullMarked;
