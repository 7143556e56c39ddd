package io.shardline.server.backend;

import io.shardline.config.Address;
import io.shardline.config.ServerRule;
import java.util.Map;

/**
 * One server of one version of the rules, with the pools of its primary and replicas.
 *
 * @param reserved for each node, the connections that evaluate queries over gathered rows. Their borrowers wait for no
 *     other connection, so a statement may ask for one whatever it holds.
 */
public record ServerPools(ServerRule rule, Pool primary, Map<Address, Pool> replicas, Map<Address, Pool> reserved) {}
