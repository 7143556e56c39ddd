package io.shardline.server.transaction;

import io.shardline.config.ServerRule;

/**
 * A transaction's connection to one server.
 *
 * @param running whether the server is working on, or waiting in, one of its statements
 */
public record Link(ServerRule server, long threadId, boolean running) {}
