package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.rewrite.Target;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query. Each execution takes the cheapest tier that its values allow: relay from one target, or else merge. */
record ReadPlan(Dispatch dispatch, Scatter scatter, ReadMode reads, Traits traits) implements Plan {
    /** What to do when several targets are left. */
    sealed interface Scatter {
        record Declined(SqlException reason) implements Scatter {}
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Execution execution = dispatch.edits().bind(statement, session);
        Distribution.Targets targets = dispatch.distribution().targets(execution);
        if (targets.all().size() == 1) {
            return route(
                    List.of(dispatch.statement(execution, targets.all().get(0), targets.keySlot())), null, statement);
        }
        throw ((Scatter.Declined) scatter).reason();
    }

    private Route route(List<ShardStatement> statements, @Nullable Merge merge, Tokens statement) {
        return new Route.Read(
                statements,
                merge,
                statement.hasHints() ? hinted(statement.hint("reads")) : reads,
                traits.locking(),
                traits.usesClock(),
                traits.assignedVariables(),
                traits.countsFoundRows());
    }

    private ReadMode hinted(@Nullable String hint) {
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
