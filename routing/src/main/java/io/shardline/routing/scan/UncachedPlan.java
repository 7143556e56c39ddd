package io.shardline.routing.scan;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The plan of one statement's very text, which a backend need not describe. */
public record UncachedPlan(Function<SessionView, Route> route) implements Plan {
    @Override
    public Route bind(Tokens statement, SessionView session) {
        return route.apply(session);
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        return null;
    }
}
