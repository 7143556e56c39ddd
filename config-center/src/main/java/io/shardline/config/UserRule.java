package io.shardline.config;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A client account of the proxy.
 *
 * @param databases the logical databases that the user may use: all of them where the document lists none
 * @param queryTimeout how long one statement may run; zero for no limit
 */
public record UserRule(
        String name,
        Secret password,
        Access access,
        Set<String> databases,
        @Nullable ReadMode reads,
        Duration queryTimeout) {
    public UserRule {
        databases = Set.copyOf(databases);
    }

    public boolean mayUse(String database) {
        return databases.contains(database);
    }
}
