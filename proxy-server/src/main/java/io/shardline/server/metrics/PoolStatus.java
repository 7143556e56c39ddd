package io.shardline.server.metrics;

import io.shardline.config.Address;

/** The connections to one node, and the statements that wait for one. */
public record PoolStatus(
        String server, Role role, Address address, int idle, int busy, int waiting, int limit, PoolWaits waits) {}
