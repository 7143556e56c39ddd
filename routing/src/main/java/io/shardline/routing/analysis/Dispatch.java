package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import org.jspecify.annotations.Nullable;

/**
 * What a plan keeps of an analysis in order to write shard statements.
 *
 * @param needsSchema see {@link ShardStatement#needsSchema}
 * @param schemaOf the logical database to which the current schema must belong, if that matters
 */
public record Dispatch(
        Edits edits,
        Distribution distribution,
        boolean needsSchema,
        @Nullable String schemaOf) {

    /** The client's whole statement, for one target. */
    public ShardStatement statement(Execution execution, Target target, int keySlot) {
        return statement(edits.write(execution, target), target, keySlot);
    }

    public ShardStatement statement(byte[] sql, Target target, int keySlot) {
        if (schemaOf != null && !schemaOf.equals(target.shard().database())) {
            throw ErrorCode.UNSUPPORTED.exception("this use of '" + schemaOf + "' with tables of another database");
        }
        return new ShardStatement(target.shard(), sql, target.tables(), keySlot, needsSchema);
    }

    /** The statement on any tables of one server. */
    public ShardStatement anywhere(Tokens tokens, SessionView session) {
        return statement(edits.bind(tokens, session), distribution.anywhere(), ShardStatement.NO_KEY);
    }
}
