package io.shardline.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Settings that all proxies share. */
public record ProxyRule(
        @Nullable ListenerTls tls,
        @Nullable String serverVersion,
        Duration slowQuery,
        SlowLogRule slowLog,
        GatherRule gather,
        int maxConnections,
        @Nullable Secret maskSecret) {
    public static final ProxyRule DEFAULT =
            new ProxyRule(null, null, Duration.ofSeconds(1), SlowLogRule.DEFAULT, GatherRule.DEFAULT, 20_000, null);
}
