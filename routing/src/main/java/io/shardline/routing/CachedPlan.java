package io.shardline.routing;

import io.shardline.routing.digest.Digest;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import org.jspecify.annotations.Nullable;

/** A plan in the cache. It keeps the digest of its statements, so that counting one builds no text. */
public final class CachedPlan implements Plan {
    private final Plan plan;

    /** Made at first use, by any thread: most plans of steps never need it. */
    private @Nullable Digest digest;

    CachedPlan(Plan plan) {
        this.plan = plan;
    }

    public Digest digest(Tokens statement, PlanContext context) {
        Digest known = digest;
        if (known == null) {
            known = Digest.of(statement, Router.shapeLength(statement), context.database());
            digest = known;
        }
        return known;
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        return plan.bind(statement, session);
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        return plan.describe(statement, session);
    }
}
