package io.shardline.routing;

import com.google.common.base.Suppliers;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.Distribution;
import io.shardline.routing.gather.GatherPlan;
import io.shardline.routing.gather.UnreadPlan;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.StatementReader;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scatter.ScatterTiers;
import io.shardline.routing.schema.Topology;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The tiers of a {@link ReadPlan} beyond relaying. Those that a query is unlikely to need are planned when an execution
 * first does.
 */
final class WiderTiers {
    /** Up to this length, a statement is cheap to keep, and to plan again on an event loop. */
    private static final int SHORT_BYTES = 1024;

    private final PlanContext context;
    private final Topology topology;
    private final Supplier<ScatterTiers> scatter;
    private volatile @Nullable Supplier<GatherPlan> planned;

    private WiderTiers(Supplier<ScatterTiers> scatter, PlanContext context, Topology topology) {
        this.scatter = scatter;
        this.context = context;
        this.topology = topology;
    }

    static WiderTiers plan(
            Analysis analysis, Distribution distribution, Tokens tokens, PlanContext context, Topology topology) {
        if (distribution.isPoint() && tokens.text().length <= SHORT_BYTES) {
            // They share the relay's edits, and so must be planned from the same tokens: IN lists vary in length.
            return new WiderTiers(
                    Suppliers.memoize(() -> ScatterTiers.plan(analyse(tokens, context, topology), tokens)),
                    context,
                    topology);
        }
        ScatterTiers scatter = ScatterTiers.plan(analysis, tokens);
        WiderTiers tiers = new WiderTiers(() -> scatter, context, topology);
        boolean sharded = analysis.uses().stream().anyMatch(use -> use.table().isSharded());
        if (sharded && !(scatter.merges() && distribution.isSeparable())) {
            tiers.prepare(analysis, tokens);
        }
        return tiers;
    }

    /** For a statement that the parser cannot read, and whose tables are all unsharded. */
    static WiderTiers unread(PlanContext context, Topology topology) {
        ScatterTiers none = ScatterTiers.none(ErrorCode.INTERNAL.exception("an unsharded query has several targets"));
        return new WiderTiers(() -> none, context, topology);
    }

    private static Analysis analyse(Tokens tokens, PlanContext context, Topology topology) {
        return new Analysis(StatementReader.read(tokens), tokens, context, topology);
    }

    ScatterTiers scatter() {
        return scatter.get();
    }

    /** Plans gathering now. A refusal is kept for the executions that get this far. */
    private Supplier<GatherPlan> prepare(Analysis analysis, Tokens tokens) {
        Supplier<GatherPlan> outcome;
        try {
            GatherPlan plan = GatherPlan.of(analysis, tokens, context);
            outcome = () -> plan;
        } catch (SqlException refusal) {
            outcome = () -> {
                throw refusal;
            };
        }
        planned = outcome;
        return outcome;
    }

    /** @param statement any of the shape */
    GatherPlan gather(Tokens statement) {
        Supplier<GatherPlan> known = planned;
        if (known == null) {
            known = prepare(analyse(statement, context, topology), statement);
        }
        return known.get();
    }

    ShardStatement describe(Tokens statement, SessionView session) {
        return UnreadPlan.of(statement, context, topology).describe(statement, session);
    }
}
