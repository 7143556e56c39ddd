package io.shardline.config;

import java.time.Duration;

/** The limits of one proxy's connections to one address. */
public record PoolRule(int size, Duration waitTimeout, Duration idleTimeout) {
    public static final PoolRule DEFAULT = new PoolRule(64, Duration.ofSeconds(5), Duration.ofMinutes(10));
}
