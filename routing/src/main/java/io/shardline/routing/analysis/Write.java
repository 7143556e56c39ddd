package io.shardline.routing.analysis;

import io.shardline.protocol.SqlException;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a plan keeps of the analysis of a write.
 *
 * @param copied the broadcast table to whose every copy the statement goes
 * @param scatterRefusal why it cannot run on more than one target
 * @param keyed how it runs if its rows must be locked first
 * @param checks refuse an execution whose values would misplace a row
 */
public record Write(
        Dispatch dispatch,
        @Nullable LogicalTable copied,
        @Nullable SqlException scatterRefusal,
        List<Consumer<Execution>> checks,
        @Nullable IndexLookup lookup,
        @Nullable KeyedWrite keyed,
        boolean pinsServer,
        boolean serverIds) {

    /** Where one execution writes; see {@link Distribution#targets}. */
    public Distribution.Targets targets(Execution execution, @Nullable BitSet holding) {
        if (copied != null) {
            return new Distribution.Targets(dispatch.distribution().everyCopy(copied), ShardStatement.NO_KEY);
        }
        Distribution.Targets targets = dispatch.distribution().targets(execution, holding);
        if (targets.all().size() > 1 && scatterRefusal != null) {
            throw scatterRefusal;
        }
        return targets;
    }

    public Route.Write route(List<ShardStatement> statements) {
        return new Route.Write(statements, copied != null, 0, null, pinsServer, serverIds);
    }
}
