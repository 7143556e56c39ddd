package io.shardline.routing.view;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A statement that names views of sharded or broadcast tables. Each execution is routed again with their queries in
 * their places, so the plan cache, pruning and every tier serve it as they serve a derived table.
 */
public final class ViewPlan implements Plan {
    private final Expansion expansion;
    private final Plan expanded;

    private ViewPlan(Expansion expansion, Plan expanded) {
        this.expansion = expansion;
        this.expanded = expanded;
    }

    /** Null if the statement names no such view. */
    public static @Nullable Plan of(
            Tokens statement, PlanContext context, Topology topology, Function<Tokens, Plan> planner) {
        if (topology.databases().stream().noneMatch(LogicalDatabase::hasViews)) {
            return null;
        }
        Expansion expansion = new Expansion(statement, context, topology);
        return expansion.isEmpty() ? null : new ViewPlan(expansion, planner.apply(expansion.apply(statement)));
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        return new Route.Instead(expansion.apply(statement));
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        return expanded.describe(expansion.apply(statement), session);
    }
}
