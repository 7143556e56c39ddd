package io.shardline.server.move;

import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.server.session.Generation;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The new layout, for reads before the cutover. Thread-safe. */
public final class Shift {
    private final Generation basis;
    private final Generation generation;
    private final Set<PhysicalTable> shadows;
    private final Freshness freshness;
    private final MoveMetrics metrics;

    Shift(
            Generation basis,
            Generation generation,
            Set<PhysicalTable> shadows,
            Freshness freshness,
            MoveMetrics metrics) {
        this.basis = basis;
        this.generation = generation;
        this.shadows = shadows;
        this.freshness = freshness;
        this.metrics = metrics;
    }

    /** A user keeps the grants of the rules in force until the cutover. */
    boolean serves(Generation current, String user) {
        return basis.isSameAs(current)
                && Objects.equals(
                        current.rules().users().get(user),
                        generation.rules().users().get(user));
    }

    public Generation generation() {
        return generation;
    }

    /**
     * Whether the shadows can give this read an answer that the old tables could have given. The stream applies whole
     * transactions on each server, but neither on two servers at once, nor in step with tables that do not move.
     */
    public boolean canAnswer(Route.Read read) {
        String server = read.statements().get(0).shard().server();
        for (ShardStatement statement : read.statements()) {
            if (statement.needsSchema()
                    || statement.tables().isEmpty()
                    || !statement.shard().server().equals(server)
                    || !shadows.containsAll(statement.tables())) {
                return false;
            }
        }
        return !read.locking() && read.assignedVariables().isEmpty();
    }

    /** Whether the shadows hold every write that was acknowledged before this call. Completes soon, on another thread. */
    public CompletableFuture<Boolean> prove() {
        return freshness.prove();
    }

    /** Counts a read that was picked for the new layout. */
    public void count(boolean answeredThere) {
        metrics.read(answeredThere);
    }

    void close() {
        freshness.close();
    }
}
