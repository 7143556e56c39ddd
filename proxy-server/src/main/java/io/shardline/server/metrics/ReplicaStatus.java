package io.shardline.server.metrics;

import io.shardline.config.Address;
import java.time.Duration;

/** How far a replica is behind its primary, and whether it takes reads. */
public record ReplicaStatus(String server, Address address, boolean inRotation, Duration lag) {}
