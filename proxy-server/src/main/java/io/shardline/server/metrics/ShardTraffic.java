package io.shardline.server.metrics;

/** What this proxy has sent to one shard since its start, on all nodes. */
public record ShardTraffic(
        long queries, long replicaQueries, long pinnedReads, long errors, long slowQueries, double seconds) {}
