package io.shardline.routing;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.schema.Topology;
import org.jspecify.annotations.Nullable;

/** Plans statements under one snapshot of the rules and schemas. Shared by all event loops. */
public final class Router {
    public Router(Topology topology) {}

    /** The plan of an earlier statement of the same shape, if there is one. Cheap enough for an event loop. */
    public @Nullable Plan cached(Tokens statement, SessionView session) {
        return null;
    }

    /** Plans a statement and caches the plan. Runs on a worker thread. */
    public Plan plan(Tokens statement, SessionView session) {
        throw ErrorCode.UNSUPPORTED.exception(statement.word(0));
    }
}
