package io.shardline.server.control;

import io.shardline.config.Address;
import io.shardline.server.control.Sighting.Status;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Why statements cannot simply be sent to a server's primary.
 *
 * @param holds whether a promotion may end it, so that statements do well to wait
 */
record Outage(Kind kind, String reason, boolean holds) {
    enum Kind {
        /** A statement that is let through fails at once by itself, or finds the node back. */
        DOWN,
        UNRESPONSIVE,
        READ_ONLY,
        CONTESTED,
        /** Contested, and there is no telling which node has the later writes. */
        UNDECIDED,
        /** The snapshot with the new primary is on its way. */
        SWITCHING
    }

    /** Null if all is well with {@code published}, the primary of the snapshot in force. */
    static @Nullable Outage of(Election election, Address published, Map<Address, Sighting> nodes) {
        if (!election.primary().equals(published)) {
            return new Outage(Kind.SWITCHING, "its new primary " + election.primary() + " is not in use yet", true);
        }
        if (election.isContested()) {
            return new Outage(election.decided() ? Kind.CONTESTED : Kind.UNDECIDED, election.describeContest(), false);
        }
        boolean standby = nodes.entrySet().stream()
                .anyMatch(node ->
                        !node.getKey().equals(published) && !node.getValue().isGone());
        Status status = Objects.requireNonNull(nodes.get(published)).status();
        return switch (status) {
            case WRITABLE, UNKNOWN -> null;
            case DOWN -> standby ? new Outage(Kind.DOWN, "its primary " + published + " is down", true) : null;
            case UNRESPONSIVE ->
                new Outage(Kind.UNRESPONSIVE, "its primary " + published + " does not answer", standby);
            case READ_ONLY ->
                nodes.size() == 1 ? null : new Outage(Kind.READ_ONLY, "none of its nodes is writable", standby);
        };
    }

    boolean stops(boolean write) {
        return write || (kind != Kind.READ_ONLY && kind != Kind.CONTESTED);
    }
}
