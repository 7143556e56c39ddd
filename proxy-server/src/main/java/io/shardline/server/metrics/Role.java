package io.shardline.server.metrics;

import java.util.Locale;

/** The part that a node plays in its server. */
public enum Role {
    PRIMARY,
    REPLICA;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
