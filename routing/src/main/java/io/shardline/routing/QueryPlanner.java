package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.KeyedWrite;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.analysis.UnshardedQuery;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.analysis.WriteRules;
import io.shardline.routing.gather.UnreadPlan;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Statement;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.scatter.ScatterTiers;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Plans queries, DO, UPDATE, DELETE, and inserts that have a query in them. */
final class QueryPlanner {
    /** @param reusable whether the plan holds for every statement of the same {@link Shape} */
    record Planned(Plan plan, boolean reusable) {}

    private QueryPlanner() {}

    static Planned plan(Tokens tokens, PlanContext context, Topology topology) {
        Functions.refuseUnsafe(tokens);
        Span all = new Span(0, tokens.count());
        boolean writes = Syntax.find(tokens, all, i -> startsWrite(tokens, i)) < all.to();
        if (writes && Syntax.find(tokens, all, i -> Syntax.keyword(tokens, i).equals("RETURNING")) < all.to()) {
            throw ErrorCode.UNSUPPORTED.exception("RETURNING");
        }
        Statement statement;
        try {
            statement = StatementReader.read(tokens);
        } catch (SqlException unreadable) {
            Dispatch dispatch = UnshardedQuery.dispatch(tokens, context, topology, !writes);
            if (dispatch == null && writes) {
                throw unreadable;
            }
            return dispatch == null
                    ? new Planned(gatherUnread(unreadable, tokens, context, topology), false)
                    : new Planned(unread(dispatch, writes, tokens, context, topology), true);
        }
        Analysis analysis = new Analysis(statement, tokens, context, topology);
        Plan plan = statement instanceof Statement.Read
                ? read(analysis, tokens, context, topology, false)
                : write(WriteRules.check(statement, analysis), tokens, context, topology);
        return new Planned(plan, analysis.namesAreInShape());
    }

    private static boolean startsWrite(Tokens tokens, int i) {
        return switch (Syntax.keyword(tokens, i)) {
            case "INSERT", "REPLACE" -> !tokens.is(i + 1, "(");
            case "UPDATE" -> !tokens.is(i - 1, "FOR");
            case "DELETE" -> true;
            default -> false;
        };
    }

    private static ReadPlan read(
            Analysis analysis, Tokens tokens, PlanContext context, Topology topology, boolean forWrite) {
        Dispatch dispatch = analysis.dispatch();
        ScatterTiers tiers = ScatterTiers.plan(analysis, tokens, forWrite);
        GatherTier gather = new GatherTier(context, topology);
        boolean sharded = analysis.uses().stream().anyMatch(use -> use.table().isSharded());
        if (sharded && !(tiers.merges() && dispatch.distribution().isSeparable())) {
            gather.prepare(analysis, tokens);
        }
        return new ReadPlan(
                dispatch,
                tiers,
                gather,
                analysis.lookup(),
                analysis.reads(),
                analysis.traits(),
                analysis.readsByUniqueKey());
    }

    private static Plan write(Write write, Tokens tokens, PlanContext context, Topology topology) {
        KeyedWrite keyed = write.keyed();
        if (keyed == null) {
            return new WritePlan(write, null);
        }
        Tokens query = keyed.lockQuery().of(tokens, IntUnaryOperator.identity());
        Analysis analysis = new Analysis(StatementReader.read(query), query, context, topology);
        return new WritePlan(write, new KeyedWritePlan(write, keyed, read(analysis, query, context, topology, true)));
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
    private static Plan unread(
            Dispatch dispatch, boolean writes, Tokens tokens, PlanContext context, Topology topology) {
        Traits traits = Traits.of(tokens);
        if (!writes) {
            SqlException never = ErrorCode.INTERNAL.exception("an unsharded query has several targets");
            return new ReadPlan(
                    dispatch,
                    ScatterTiers.none(never),
                    new GatherTier(context, topology),
                    null,
                    ReadMode.PRIMARY,
                    traits,
                    false);
        }
        dispatch.distribution()
                .anywhere()
                .tables()
                .forEach(table -> Names.requireWriter(context, tokens.word(0), table.logicalName()));
        traits.refuseAssignmentsInWrite();
        boolean inserts = tokens.is(0, "INSERT") || tokens.is(0, "REPLACE");
        return new WritePlan(new Write(dispatch, null, null, List.of(), null, null, true, inserts), null);
    }
}
