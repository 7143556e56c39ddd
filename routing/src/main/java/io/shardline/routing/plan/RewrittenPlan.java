package io.shardline.routing.plan;

import io.shardline.routing.lex.Tokens;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A statement that is routed again in other words, so that the plan cache, pruning and every tier serve it. */
public final class RewrittenPlan implements Plan {
    private final UnaryOperator<Tokens> rewrite;
    private final Plan rewritten;

    /** @param rewrite takes any statement of this one's shape */
    public RewrittenPlan(Tokens statement, UnaryOperator<Tokens> rewrite, Function<Tokens, Plan> planner) {
        this.rewrite = rewrite;
        this.rewritten = planner.apply(rewrite.apply(statement));
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        return new Route.Instead(rewrite.apply(statement));
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        return rewritten.describe(rewrite.apply(statement), session);
    }
}
