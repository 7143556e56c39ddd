package io.shardline.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the entries of {@code users}. */
final class UserReader {
    static final int MAX_CONNECTIONS = 1_000_000;

    private final Set<String> databases;
    private final boolean offersTls;
    private final boolean allRequireTls;

    UserReader(Set<String> databases, boolean offersTls, Optional<YamlMapping> proxy) {
        this.databases = databases;
        this.offersTls = offersTls;
        this.allRequireTls = proxy.flatMap(keys -> keys.optional("require-tls"))
                .map(this::requiresTls)
                .orElse(false);
    }

    UserRule read(String name, YamlValue value) {
        if (name.equals(Maintainer.USER)) {
            throw value.error("the proxies maintain derived tables under this name; choose another");
        }
        YamlMapping user = value.mapping(
                "password",
                "access",
                "databases",
                "reads",
                "hosts",
                "require-tls",
                "query-timeout",
                "max-connections",
                "max-concurrency",
                "queue-timeout",
                "scatter",
                "masks");
        Access access =
                user.optional("access").map(given -> given.choice(Access.class)).orElse(Access.READ_WRITE);
        return new UserRule(
                Names.identifier(name, value),
                password(user.required("password")),
                access,
                user.optional("databases")
                        .map(list -> list.items().stream()
                                .map(item -> item.reference("database", databases))
                                .collect(Collectors.toSet()))
                        .orElse(databases),
                user.optional("reads")
                        .map(reads -> reads.choice(ReadMode.class))
                        .orElse(null),
                user.optional("query-timeout").map(YamlValue::duration).orElse(Duration.ZERO),
                user.optional("hosts").map(YamlValue::nonEmptyItems).orElse(List.of()).stream()
                        .map(Network::read)
                        .toList(),
                user.optional("require-tls").map(this::requiresTls).orElse(allRequireTls),
                limits(user),
                user.optional("masks").map(masks -> masks(masks, access)).orElse(Masks.NONE));
    }

    private Masks masks(YamlValue value, Access access) {
        if (access == Access.ADMIN) {
            throw value.error(
                    "an admin sees shard keys and others' statements, and so cannot be masked; lower its access");
        }
        return Masks.read(value, databases);
    }

    private static Password password(YamlValue value) {
        if (value.text().isEmpty() && !value.source().isEmpty()) {
            throw value.error("its environment variable is empty, which would let anyone log in; set it");
        }
        try {
            return Password.of(value.text());
        } catch (IllegalArgumentException e) {
            throw value.error(String.valueOf(e.getMessage()));
        }
    }

    private boolean requiresTls(YamlValue value) {
        if (value.bool() && !offersTls) {
            throw value.error(
                    "the proxy offers no TLS, so nobody could comply; give proxy.tls a certificate and a key");
        }
        return value.bool();
    }

    private static UserLimits limits(YamlMapping user) {
        return new UserLimits(
                count(user, "max-connections"),
                count(user, "max-concurrency"),
                user.optional("queue-timeout").map(YamlValue::duration).orElse(UserLimits.NONE.queueTimeout()),
                user.optional("scatter")
                        .map(scatter -> scatter.choice(UserLimits.Scatter.class))
                        .orElse(UserLimits.NONE.scatter()));
    }

    private static int count(YamlMapping user, String key) {
        return user.optional(key)
                .map(count -> count.integer(0, MAX_CONNECTIONS))
                .orElse(0);
    }
}
