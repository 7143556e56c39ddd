package io.shardline.config;

import org.jspecify.annotations.Nullable;

/** The Redis that hands out the ids of tables with {@code ids: redis}. TLS trusts the JVM's certificates. */
public record RedisRule(
        Address address,
        @Nullable String user,
        @Nullable Secret password,
        int database,
        boolean tls,
        String keyPrefix) {}
