package io.shardline.server.replica;

import io.shardline.config.Address;
import io.shardline.config.ReadMode;
import io.shardline.config.ServerRule;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The nodes of one server that may take reads, with their weights, under one version of the rules. */
final class ReplicaSet {
    record Member(Replica replica, int weight) {}

    private final ServerRule rule;
    private final List<Member> members;
    private final long maxLag;
    private final long pinWindow;

    ReplicaSet(ServerRule rule, List<Member> members) {
        this.rule = rule;
        this.members = members;
        this.maxLag = rule.maxLag().toNanos();
        this.pinWindow = rule.pinWindow().toNanos();
    }

    ServerRule rule() {
        return rule;
    }

    List<Member> members() {
        return members;
    }

    boolean takesReads(Member member, long now) {
        return member.weight() > 0 && member.replica().inRotation(now, maxLag);
    }

    boolean anyTakesReads(long now) {
        for (Member member : members) {
            if (takesReads(member, now)) {
                return true;
            }
        }
        return false;
    }

    /** The moment through which a replica must be complete to answer a read in {@code mode}. */
    long required(ReadMode mode, long ownWrite, long foreignWrite, long now) {
        boolean inWindow = pinWindow > 0 && ownWrite > now - pinWindow;
        return switch (mode) {
            case EVENTUAL -> WriteClocks.NEVER;
            case PINNED -> inWindow ? Long.MAX_VALUE : ownWrite;
            case FRESH -> inWindow ? Long.MAX_VALUE : Math.max(ownWrite, foreignWrite);
            case PRIMARY -> Long.MAX_VALUE;
        };
    }

    /** Draws by weight among the primary and the replicas complete past {@code required}; null if no replica is. */
    @Nullable
    Address draw(long required, long now) {
        Address chosen = rule.primary();
        long total = rule.primaryWeight();
        boolean anyComplete = false;
        for (Member member : members) {
            if (takesReads(member, now) && member.replica().standing().completeThrough() > required) {
                anyComplete = true;
                total += member.weight();
                if (total == member.weight() || ThreadLocalRandom.current().nextLong(total) < member.weight()) {
                    chosen = member.replica().address();
                }
            }
        }
        return anyComplete ? chosen : null;
    }
}
