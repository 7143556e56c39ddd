package io.shardline.routing.view;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.RewrittenPlan;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Topology;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans a statement that names views of sharded or broadcast tables, with their queries in their places. */
public final class ViewPlan {
    private ViewPlan() {}

    /** Null if the statement names no such view. */
    public static @Nullable Plan of(
            Tokens statement, PlanContext context, Topology topology, Function<Tokens, Plan> planner) {
        if (topology.databases().stream().noneMatch(LogicalDatabase::hasViews)) {
            return null;
        }
        Expansion expansion = new Expansion(statement, context, topology, false);
        return expansion.isEmpty() ? null : new RewrittenPlan(statement, expansion::apply, planner);
    }

    /** The statement with every view, at any depth, replaced by its query. */
    public static Tokens withoutViews(Tokens statement, PlanContext context, Topology topology) {
        Expansion expansion = new Expansion(statement, context, topology, true);
        return expansion.isEmpty() ? statement : withoutViews(expansion.apply(statement), context, topology);
    }
}
