package io.shardline.server.control;

import io.shardline.catalog.ShardlineSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the latest probe of one node found.
 *
 * @param identity as last seen, also while the node is down; null if it has none
 */
record Sighting(Status status, ShardlineSchema.@Nullable Identity identity, Node node) {
    static final Sighting NONE = new Sighting(Status.UNKNOWN, null, Node.UNKNOWN);

    /**
     * What tells a node from the others of its server.
     *
     * @param instance the same at every address of one node
     * @param sources the server ids of the nodes that it is replicating from
     */
    record Node(String instance, long serverId, List<Long> sources) {
        static final Node UNKNOWN = new Node("", -1, List.of());
    }

    enum Status {
        WRITABLE,
        READ_ONLY,
        /** Nothing listens there. */
        DOWN,
        /** It gave no answer in time: it is frozen or cut off. */
        UNRESPONSIVE,
        /** Not probed yet, or it answered with an error, as when it has too many connections. */
        UNKNOWN
    }

    boolean isGone() {
        return status == Status.DOWN || status == Status.UNRESPONSIVE;
    }
}
