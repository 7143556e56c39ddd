package io.shardline.server.control;

import io.shardline.catalog.ShardlineSchema;
import io.shardline.config.Address;
import io.shardline.config.ReplicaRule;
import io.shardline.config.ServerRule;
import io.shardline.server.control.Sighting.Status;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which node of a server is its primary. Shardline promotes nobody: it follows {@code read_only}.
 *
 * @param claimants the writable nodes that hold the server's data
 * @param decided false while several claim the role and this proxy has never known one to hold it
 */
record Election(Address primary, List<Address> claimants, boolean decided) {
    /**
     * Holds one.
     *
     * @param nodes the latest sightings, the rules' primary first
     * @param incumbent the node that this proxy has been using, if any
     * @param deposed former primaries that have not been seen read-only since, and so may lack later writes
     */
    static Election hold(
            String server, Map<Address, Sighting> nodes, @Nullable Address incumbent, Set<Address> deposed) {
        Sighting sitting = incumbent == null ? null : nodes.get(incumbent);
        Address usual = incumbent != null && sitting != null
                ? incumbent
                : nodes.keySet().iterator().next();
        Sighting usualSighting = Objects.requireNonNull(nodes.get(usual));
        List<Address> claimants = nodes.entrySet().stream()
                .filter(node -> node.getValue().status() == Status.WRITABLE)
                .filter(node -> node.getKey().equals(usual) || holdsTheData(server, node.getValue(), usualSighting))
                .map(Map.Entry::getKey)
                .toList();
        boolean succeeds = claimants.size() == 1
                && (usualSighting.status() == Status.READ_ONLY
                        || (usualSighting.isGone() && !deposed.contains(claimants.get(0))));
        return new Election(succeeds ? claimants.get(0) : usual, claimants, sitting != null || claimants.size() < 2);
    }

    private static boolean holdsTheData(String server, Sighting node, Sighting usual) {
        ShardlineSchema.Identity identity = node.identity();
        return identity != null
                && identity.name().equals(server)
                && (usual.identity() == null || usual.identity().id().equals(identity.id()));
    }

    boolean isContested() {
        return claimants.size() > 1;
    }

    String describeContest() {
        return "more than one of its nodes is writable " + claimants + "; set read_only on all but the primary";
    }

    /** The rule with this primary. The node that it replaces takes its place and weight among the replicas. */
    ServerRule applyTo(ServerRule rule) {
        List<ReplicaRule> replicas = rule.replicas().stream()
                .map(replica ->
                        replica.address().equals(primary) ? new ReplicaRule(rule.primary(), replica.weight()) : replica)
                .toList();
        return new ServerRule(
                rule.name(),
                primary,
                rule.primaryWeight(),
                replicas,
                rule.user(),
                rule.password(),
                rule.pool(),
                rule.tls(),
                rule.maxLag(),
                rule.pinWindow(),
                rule.diskBytes());
    }
}
