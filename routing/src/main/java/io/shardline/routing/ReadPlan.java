package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.IndexLookup;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.mergeplan.BoundMerge;
import io.shardline.routing.mergeplan.MergePlan;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.rewrite.Target;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query. Each execution takes the cheapest tier that its values allow: relay from one target, or else merge. */
record ReadPlan(
        Dispatch dispatch,
        Scatter scatter,
        @Nullable IndexLookup lookup,
        ReadMode reads,
        Traits traits,
        boolean byUniqueKey)
        implements Plan {
    /** What to do when several targets are left. */
    sealed interface Scatter {
        /** {@code locksUnlimited}: whether it is a locking read to which sql_select_limit would apply. */
        record Merged(MergePlan plan, boolean locksUnlimited) implements Scatter {}

        record Declined(SqlException reason) implements Scatter {}
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Execution execution = dispatch.edits().bind(statement, session);
        return lookup == null
                ? route(execution, null)
                : lookup.route(
                        execution,
                        reads(statement),
                        scatter instanceof Scatter.Merged,
                        holding -> route(execution, holding));
    }

    private Route route(Execution execution, @Nullable BitSet holding) {
        Tokens statement = execution.tokens();
        Distribution.Targets targets = dispatch.distribution().targets(execution, holding);
        if (targets.all().size() == 1) {
            return route(
                    List.of(dispatch.statement(execution, targets.all().get(0), targets.keySlot())), null, statement);
        }
        if (scatter instanceof Scatter.Declined declined) {
            throw declined.reason();
        }
        Scatter.Merged merged = (Scatter.Merged) scatter;
        if (merged.locksUnlimited() && execution.session().selectLimit() >= 0) {
            throw ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception(
                    "under sql_select_limit it would lock rows that it does not return");
        }
        BoundMerge merge = merged.plan().bind(execution);
        List<ShardStatement> statements = new ArrayList<>(targets.all().size());
        for (Target target : targets.all()) {
            ShardSql sql = new ShardSql(dispatch.edits(), execution, target);
            merge.sql().accept(sql);
            statements.add(dispatch.statement(sql.toBytes(), target, targets.keySlot()));
        }
        return route(statements, merge.merge(), statement);
    }

    private Route route(List<ShardStatement> statements, @Nullable Merge merge, Tokens statement) {
        return new Route.Read(
                statements,
                merge,
                reads(statement),
                traits.locking(),
                traits.usesClock(),
                traits.assignedVariables(),
                traits.countsFoundRows(),
                byUniqueKey && merge == null);
    }

    private ReadMode reads(Tokens statement) {
        String hint = statement.hasHints() ? statement.hint("reads") : null;
        if (hint == null) {
            return reads;
        }
        for (ReadMode mode : ReadMode.values()) {
            if (mode.name().equalsIgnoreCase(hint)) {
                // A hint cannot take to a replica what must run on the primary.
                return traits.locking() || dispatch.needsSchema() ? ReadMode.PRIMARY : mode;
            }
        }
        throw ErrorCode.WRONG_VALUE_FOR_VARIABLE.exception("reads", hint);
    }

    @Override
    public ShardStatement describe(Tokens statement, SessionView session) {
        return dispatch.anywhere(statement, session);
    }
}
