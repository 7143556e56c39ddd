package io.shardline.server.control;

import io.shardline.catalog.ShardlineSchema;
import io.shardline.config.Address;
import io.shardline.config.RulesException;
import io.shardline.config.ServerRule;
import io.shardline.server.control.Sighting.Status;
import java.util.Map;
import java.util.Objects;

/**
 * Refuses rules that name a new primary which would lose writes. A replica or a restored backup carries the same
 * identity as the primary, and is writable unless someone has thought of {@code read_only}.
 */
final class Succession {
    private Succession() {}

    /**
     * Throws {@link RulesException} unless {@code next} may be written to.
     *
     * @param nodes those that the new rules list
     * @param former what is now at the address of the primary so far; {@link Sighting#NONE} if there was none
     */
    static void check(ServerRule next, Map<Address, Sighting> nodes, Sighting former) {
        Sighting primary = Objects.requireNonNull(nodes.get(next.primary()));
        ShardlineSchema.Identity identity = primary.identity();
        if (primary.status() != Status.WRITABLE || identity == null) {
            return;
        }
        String subject = "the new primary " + next.primary() + " of server " + next.name();
        ShardlineSchema.Identity formerIdentity = former.identity();
        if (former.status() == Status.WRITABLE
                && formerIdentity != null
                && formerIdentity.id().equals(identity.id())
                && !former.node().instance().equals(primary.node().instance())) {
            throw new RulesException(
                    subject + " is a copy of the present one, which is still writable; set read_only on that first");
        }
        // Two nodes may replicate from each other, so a source that is listed and read-only is no objection.
        for (long source : primary.node().sources()) {
            if (nodes.values().stream()
                    .noneMatch(node ->
                            node.status() == Status.READ_ONLY && node.node().serverId() == source)) {
                throw new RulesException(subject + " is a replica, of the node with server_id " + source
                        + "; name the primary, or stop this node's replication");
            }
        }
    }
}
