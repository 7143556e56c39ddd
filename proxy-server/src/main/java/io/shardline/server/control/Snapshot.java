package io.shardline.server.control;

import io.shardline.config.Secret;
import io.shardline.routing.schema.Topology;
import org.jspecify.annotations.Nullable;

/**
 * All that a statement runs under.
 *
 * @param version that of the rules; a change of a table's definition gives a new snapshot of the same version
 * @param maskSecret for {@code hash} masks; null if no user has one, or the servers could not give it yet
 */
public record Snapshot(
        long version,
        Topology topology,
        ServerProfile profile,
        @Nullable Secret maskSecret) {}
