package io.shardline.config;

import java.time.Duration;
import java.util.List;

/**
 * A primary and its replicas, which share one account. A weight is a share of the reads.
 *
 * @param diskBytes the room that the primary has for tables and binary logs; 0 if the rules do not say
 */
public record ServerRule(
        String name,
        Address primary,
        int primaryWeight,
        List<ReplicaRule> replicas,
        String user,
        Secret password,
        PoolRule pool,
        BackendTls tls,
        Duration maxLag,
        Duration pinWindow,
        long diskBytes) {
    public ServerRule {
        replicas = List.copyOf(replicas);
    }
}
