package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.UnshardedQuery;
import io.shardline.routing.gather.UnreadPlan;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scan.CommonTables;
import io.shardline.routing.schema.Topology;

/** Plans queries and DO, and hands writes to {@link WritePlanner}. */
final class QueryPlanner {
    /** @param reusable whether the plan holds for every statement of the same {@link Shape} */
    record Planned(Plan plan, boolean reusable) {}

    private QueryPlanner() {}

    static Planned plan(Tokens tokens, PlanContext context, Topology topology) {
        Functions.refuseUnsafe(tokens);
        CommonTables.check(tokens);
        if (WritePlanner.handles(tokens)) {
            return WritePlanner.plan(tokens, context, topology);
        }
        Statement statement;
        try {
            statement = StatementReader.read(tokens);
        } catch (SqlException unreadable) {
            Dispatch dispatch = UnshardedQuery.dispatch(tokens, context, topology, true);
            return dispatch == null
                    ? new Planned(gatherUnread(unreadable, tokens, context, topology), false)
                    : new Planned(unread(dispatch, tokens, context, topology), true);
        }
        Analysis analysis = new Analysis(statement, tokens, context, topology);
        return new Planned(read(analysis, tokens, context, topology), analysis.namesAreInShape());
    }

    private static ReadPlan read(Analysis analysis, Tokens tokens, PlanContext context, Topology topology) {
        Dispatch dispatch = analysis.dispatch();
        return new ReadPlan(
                dispatch,
                WiderTiers.plan(analysis, dispatch.distribution(), tokens, context, topology),
                analysis.onlyShard(),
                analysis.lookup(),
                analysis.reads(),
                analysis.traits(),
                analysis.readsByUniqueKey() ? analysis.equatedLiterals() : null);
    }

    private static Plan gatherUnread(SqlException unreadable, Tokens tokens, PlanContext context, Topology topology) {
        if (unreadable.is(ErrorCode.LIMIT_EXCEEDED)) {
            throw unreadable;
        }
        try {
            return UnreadPlan.of(tokens, context, topology);
        } catch (SqlException other) {
            // A server reports wrong syntax before it looks at any name.
            throw unreadable.is(ErrorCode.SYNTAX) ? unreadable : other;
        }
    }

    /** A plan for a statement of which only the tables are known, and so the worst is assumed. */
    private static Plan unread(Dispatch dispatch, Tokens tokens, PlanContext context, Topology topology) {
        return new ReadPlan(
                dispatch, WiderTiers.unread(context, topology), null, null, ReadMode.PRIMARY, Traits.of(tokens), null);
    }
}
