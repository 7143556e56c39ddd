package io.shardline.server.control;

import io.shardline.routing.schema.Topology;

/**
 * All that a statement runs under.
 *
 * @param version that of the rules; a change of a table's definition gives a new snapshot of the same version
 */
public record Snapshot(long version, Topology topology, ServerProfile profile) {}
