package io.shardline.config;

/** A replica and its share of the reads; weight 0 takes it out of use. */
public record ReplicaRule(Address address, int weight) {}
