package io.shardline.server.control;

import io.shardline.config.Rules;

/** Serves under the snapshots of a {@link ControlPlane}. Called by one thread at a time. */
public interface SnapshotListener {
    void accept(Snapshot snapshot);

    /** Throws {@link RulesException} if {@link #accept} would. Comes before the servers are changed for the rules. */
    default void check(Rules rules) {}
}
