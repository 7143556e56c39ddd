package io.shardline.routing.plan;

import io.shardline.routing.lex.Tokens;
import org.jspecify.annotations.Nullable;

/** How to run every statement of one shape. Shared by all sessions with the same {@link PlanContext}. */
public interface Plan {
    /**
     * Places this execution's literals and writes its shard SQL. Runs on an event loop.
     *
     * @throws io.shardline.protocol.SqlException if these values cannot be served
     */
    Route bind(Tokens statement, SessionView session);

    /**
     * For COM_STMT_PREPARE: the statement on any one physical table, with its {@code ?} marks kept and no hidden
     * columns, which a backend prepares for its metadata and errors. Null if there is nothing to ask.
     */
    @Nullable
    ShardStatement describe(Tokens statement, SessionView session);
}
