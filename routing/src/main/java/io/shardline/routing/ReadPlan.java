package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.analysis.IndexLookup;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.KeyRead;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.scatter.Scatter;
import io.shardline.routing.schema.Shard;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query. Each execution takes the cheapest tier that its values allow: relay from one target, merge, or else gather.
 *
 * @param onlyShard the shard that alone has the stored functions that it calls
 * @param keyValues null unless it reads by a unique key; see {@link KeyRead#values}
 */
record ReadPlan(
        Dispatch dispatch,
        WiderTiers wider,
        @Nullable Shard onlyShard,
        @Nullable IndexLookup lookup,
        ReadMode reads,
        Traits traits,
        int @Nullable [] keyValues)
        implements Plan {

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Execution execution = dispatch.edits().bind(statement, session);
        return lookup == null
                ? route(execution, null)
                : lookup.route(execution, reads(statement), holding -> route(execution, holding));
    }

    private Route route(Execution execution, @Nullable BitSet holding) {
        Tokens statement = execution.tokens();
        Distribution.Targets targets;
        try {
            targets = dispatch.distribution().targets(execution, holding);
        } catch (SqlException reason) {
            if (!reason.is(ErrorCode.UNSUPPORTED_ACROSS_SHARDS)) {
                throw reason;
            }
            return wider.gather(statement)
                    .bind(
                            statement,
                            execution.session(),
                            reads(statement),
                            rest -> wider.scatter().beforeGather(execution, reason, why -> rest.get()));
        }
        if (onlyShard != null
                && targets.all().stream().anyMatch(target -> !target.shard().equals(onlyShard))) {
            return gather(execution);
        }
        if (targets.all().size() > 1) {
            return wider.scatter()
                    .route(
                            new Scatter(execution, dispatch, targets.all(), reads(statement), traits),
                            why -> gather(execution));
        }
        return new Route.Read(
                List.of(dispatch.statement(execution, targets.all().get(0), targets.keySlot())),
                null,
                reads(statement),
                traits.locking(),
                traits.usesClock(),
                traits.assignedVariables(),
                traits.countsFoundRows(),
                keyValues == null ? null : new KeyRead(statement, execution.tokens(keyValues)));
    }

    private Route gather(Execution execution) {
        Tokens statement = execution.tokens();
        return wider.gather(statement).bind(statement, execution.session(), reads(statement));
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
        return dispatch.distribution().sharesAServer()
                ? dispatch.anywhere(statement, session)
                : wider.describe(statement, session);
    }
}
