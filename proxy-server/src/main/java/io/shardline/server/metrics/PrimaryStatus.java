package io.shardline.server.metrics;

import org.jspecify.annotations.Nullable;

/**
 * The health of a server.
 *
 * @param problem why the server has no primary that takes writes; null if it has one
 */
public record PrimaryStatus(@Nullable String problem) {
    public boolean isUp() {
        return problem == null;
    }
}
