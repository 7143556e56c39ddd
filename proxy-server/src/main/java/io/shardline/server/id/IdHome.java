package io.shardline.server.id;

import io.shardline.config.Address;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import java.util.Objects;

/**
 * The node that keeps a database's ids: the primary of its default shard. After a promotion the new primary may lack the
 * last grants, so it counts as another home, and nothing that the old one granted is used or given back there.
 */
record IdHome(String server, Address primary) {
    static IdHome of(LogicalDatabase database, Topology topology) {
        String server = database.defaultShard().server();
        return new IdHome(
                server,
                Objects.requireNonNull(topology.rules().servers().get(server)).primary());
    }
}
