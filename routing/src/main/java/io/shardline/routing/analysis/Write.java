package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.plan.WriteReply;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A write that shards can run as the client wrote it, for some values at least.
 *
 * @param copied the broadcast table to whose every copy the statement goes
 * @param scatters whether it can run on more than one target
 * @param conditions what an execution's values must fulfil, or else rows would be misplaced
 * @param presumedKeys keys that it sets in the one row that it can match, which must be found to have them already
 */
public record Write(
        Dispatch dispatch,
        @Nullable LogicalTable copied,
        boolean scatters,
        List<Predicate<Execution>> conditions,
        List<KeyAssignment> presumedKeys,
        @Nullable IndexLookup lookup,
        boolean pinsServer,
        boolean serverIds,
        WriteReply reply) {

    /**
     * The route of one execution; null if the shards cannot run it by themselves.
     *
     * @param holding see {@link Distribution#targets}
     */
    public Route.@Nullable Write route(Execution execution, @Nullable BitSet holding) {
        Distribution.Targets targets = targets(execution, holding);
        if (targets == null) {
            return null;
        }
        List<ShardStatement> statements = new ArrayList<>(targets.all().size());
        for (Target target : targets.all()) {
            statements.add(dispatch.statement(execution, target, targets.keySlot()));
        }
        return new Route.Write(statements, copied != null, 0, null, pinsServer, serverIds, List.of(), reply);
    }

    private Distribution.@Nullable Targets targets(Execution execution, @Nullable BitSet holding) {
        if (copied != null) {
            return new Distribution.Targets(dispatch.distribution().everyCopy(copied), ShardStatement.NO_KEY);
        }
        try {
            Distribution.Targets targets = dispatch.distribution().targets(execution, holding);
            return scatters || targets.all().size() == 1 ? targets : null;
        } catch (SqlException declined) {
            if (declined.is(ErrorCode.UNSUPPORTED_ACROSS_SHARDS)) {
                return null;
            }
            throw declined;
        }
    }
}
