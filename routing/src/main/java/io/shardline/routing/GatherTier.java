package io.shardline.routing;

import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.gather.GatherPlan;
import io.shardline.routing.gather.UnreadPlan;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Topology;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The last tier of a {@link ReadPlan}. A query that normally merges is planned for it only when that first fails. */
final class GatherTier {
    private final PlanContext context;
    private final Topology topology;
    private volatile @Nullable Supplier<GatherPlan> planned;

    GatherTier(PlanContext context, Topology topology) {
        this.context = context;
        this.topology = topology;
    }

    /** Plans it now. A refusal is kept for the executions that get this far. */
    Supplier<GatherPlan> prepare(Analysis analysis, Tokens tokens) {
        Supplier<GatherPlan> outcome;
        try {
            GatherPlan plan = GatherPlan.of(analysis, tokens, context);
            outcome = () -> plan;
        } catch (SqlException refusal) {
            outcome = () -> {
                throw refusal;
            };
        }
        planned = outcome;
        return outcome;
    }

    /** @param statement any of the shape */
    GatherPlan plan(Tokens statement) {
        Supplier<GatherPlan> known = planned;
        if (known == null) {
            known = prepare(new Analysis(StatementReader.read(statement), statement, context, topology), statement);
        }
        return known.get();
    }

    ShardStatement describe(Tokens statement, SessionView session) {
        return UnreadPlan.of(statement, context, topology).describe(statement, session);
    }
}
