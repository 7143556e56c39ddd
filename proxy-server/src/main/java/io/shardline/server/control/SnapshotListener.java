package io.shardline.server.control;

import io.shardline.config.Rules;
import io.shardline.config.ServerRule;
import io.shardline.routing.schema.Topology;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves under the snapshots of a {@link ControlPlane}. Called by one thread at a time. */
public interface SnapshotListener {
    void accept(Snapshot snapshot);

    /** Throws {@link RulesException} if {@link #accept} would. Comes before the servers are changed for the rules. */
    void check(Rules rules);

    /**
     * Opens ahead what a move's new topology needs on servers that are not in use yet; null closes it again.
     *
     * @throws io.shardline.protocol.SqlException if such a server takes no connections
     */
    void expect(@Nullable Topology coming);

    /** Names the servers that a move has given up, whose commit decisions count until it is finished. */
    void consult(List<ServerRule> givenUp);

    /** Says that the next snapshot is that of a cutover, which has handed the ids over. */
    void switching();
}
