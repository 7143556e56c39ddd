package io.shardline.server.backend;

import io.shardline.config.Address;
import io.shardline.config.ServerRule;
import java.util.Map;

/** One server of one version of the rules, with the pools of its primary and replicas. */
public record ServerPools(ServerRule rule, Pool primary, Map<Address, Pool> replicas) {}
