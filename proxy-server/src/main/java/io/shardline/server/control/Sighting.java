package io.shardline.server.control;

import io.shardline.server.catalog.ShardlineSchema;
import org.jspecify.annotations.Nullable;

/**
 * What the latest probe of one node found.
 *
 * @param identity as last seen, also while the node is down; null if it has none
 */
record Sighting(Status status, ShardlineSchema.@Nullable Identity identity) {
    static final Sighting NONE = new Sighting(Status.UNKNOWN, null);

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
