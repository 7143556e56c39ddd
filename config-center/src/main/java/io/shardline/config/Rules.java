package io.shardline.config;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One whole rules document. Every name that one part gives of another is known to exist. */
public record Rules(
        Map<String, UserRule> users,
        Map<String, ServerRule> servers,
        Map<String, DatabaseRule> databases,
        ProxyRule proxy,
        @Nullable RedisRule redis) {
    public Rules {
        users = Ordered.copyOf(users);
        servers = Ordered.copyOf(servers);
        databases = Ordered.copyOf(databases);
    }

    /** The server of this name, which a shard or another part of these rules gave. */
    public ServerRule server(String name) {
        return Objects.requireNonNull(servers.get(name), name);
    }

    /** Whoever may log in under this name: one of the users, or the {@link Maintainer}. */
    public @Nullable UserRule account(String name) {
        return name.equals(Maintainer.USER) ? Maintainer.in(this) : users.get(name);
    }
}
