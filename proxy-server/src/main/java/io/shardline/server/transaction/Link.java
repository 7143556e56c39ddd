package io.shardline.server.transaction;

import io.shardline.config.ServerRule;

/** A transaction's connection to one server. */
public record Link(ServerRule server, long threadId) {}
