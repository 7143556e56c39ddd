package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.IndexLookup;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.Target;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An UPDATE, a DELETE, or an INSERT whose rows the proxy does not see. */
record WritePlan(Write write, @Nullable KeyedWritePlan keyed) implements Plan {
    @Override
    public Route bind(Tokens statement, SessionView session) {
        Execution execution = write.dispatch().edits().bind(statement, session);
        write.checks().forEach(check -> check.accept(execution));
        if (keyed != null && keyed.keyed().alwaysNeeded()) {
            return keyed.route(execution);
        }
        IndexLookup lookup = write.lookup();
        Route first = lookup == null
                ? route(execution, null)
                : lookup.route(execution, ReadMode.PRIMARY, false, holding -> route(execution, holding));
        return first instanceof Route.Fetch ? new Route.Atomic(first) : first;
    }

    private Route route(Execution execution, @Nullable BitSet holding) {
        Distribution.Targets targets = write.targets(execution, holding);
        if (keyed != null && targets.all().size() > 1) {
            return keyed.route(execution);
        }
        List<ShardStatement> statements = new ArrayList<>(targets.all().size());
        for (Target target : targets.all()) {
            statements.add(write.dispatch().statement(execution, target, targets.keySlot()));
        }
        return write.route(statements);
    }

    @Override
    public ShardStatement describe(Tokens statement, SessionView session) {
        return write.dispatch().anywhere(statement, session);
    }
}
