package io.shardline.routing;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.metadata.MetadataPlan;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.routine.Triggers;
import io.shardline.routing.schema.Topology;
import io.shardline.routing.view.ViewPlan;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plans the queries and writes that name something other than a table: a view, a sequence, or information_schema. */
final class Substitution {
    private Substitution() {}

    /** Null for any other statement. The plan holds for every statement of the same shape. */
    static @Nullable Plan plan(
            Tokens statement, SessionView session, Topology topology, Function<Tokens, Plan> planner) {
        PlanContext context = session.context();
        Triggers.check(statement, context, topology);
        // The rows of a plain INSERT are no part of its shape. They take their values by a query, which comes here.
        Plan plan = Router.isPlainInsert(statement) ? null : SequenceCalls.plan(statement, context, topology, planner);
        plan = plan != null ? plan : MetadataPlan.of(statement, context, topology);
        return plan != null ? plan : ViewPlan.of(statement, context, topology, planner);
    }
}
