package io.shardline.routing;

import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.schema.LogicalTable;
import java.util.ArrayList;
import java.util.List;

/** An UPDATE, a DELETE, or an INSERT whose rows the proxy does not see. */
record WritePlan(Write write) implements Plan {
    @Override
    public Route bind(Tokens statement, SessionView session) {
        Dispatch dispatch = write.dispatch();
        Execution execution = dispatch.edits().bind(statement, session);
        write.checks().forEach(check -> check.accept(execution));
        LogicalTable copied = write.copied();
        Distribution.Targets targets = copied == null
                ? dispatch.distribution().targets(execution)
                : new Distribution.Targets(dispatch.distribution().everyCopy(copied), ShardStatement.NO_KEY);
        SqlException refusal = write.scatterRefusal();
        if (copied == null && targets.all().size() > 1 && refusal != null) {
            throw refusal;
        }
        List<ShardStatement> statements = new ArrayList<>(targets.all().size());
        for (Target target : targets.all()) {
            statements.add(dispatch.statement(execution, target, targets.keySlot()));
        }
        return new Route.Write(statements, copied != null, 0, null, write.pinsServer(), write.serverIds());
    }

    @Override
    public ShardStatement describe(Tokens statement, SessionView session) {
        return write.dispatch().anywhere(statement, session);
    }
}
