package io.shardline.routing.scatter;

import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.Analysis;
import io.shardline.routing.analysis.TableUse;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.partial.PartialAggregation;
import io.shardline.routing.plan.Route;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.term.Refusals;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The ways to answer a query from several physical tables that move fewer rows than gathering does, cheapest first. */
public final class ScatterTiers {
    private final @Nullable MergeTier merge;
    private final @Nullable PartialAggregation partial;
    private final SqlException reason;

    private ScatterTiers(@Nullable MergeTier merge, @Nullable PartialAggregation partial, SqlException reason) {
        this.partial = partial;
        this.merge = merge;
        this.reason = reason;
    }

    public static ScatterTiers none(SqlException reason) {
        return new ScatterTiers(null, null, reason);
    }

    public static ScatterTiers plan(Analysis analysis, Tokens tokens) {
        PartialAggregation partial = PartialAggregation.plan(analysis, tokens);
        try {
            if (analysis.blocks().stream().anyMatch(block -> block.select().isPartial())
                    && analysis.query().first().aggregates()) {
                throw Refusals.because("it combines partial groups");
            }
            MergeTier merge = MergeTier.of(
                    analysis.scatter(),
                    tokens,
                    analysis.uses().stream().map(TableUse::table).distinct().toList());
            return new ScatterTiers(
                    merge,
                    partial,
                    ErrorCode.UNSUPPORTED_ACROSS_SHARDS.exception("its values cannot be merged exactly"));
        } catch (SqlException reason) {
            return new ScatterTiers(null, partial, reason);
        }
    }

    public boolean merges() {
        return merge != null;
    }

    /** The cheapest route, or else that of {@code gather}, which is told why. */
    public Route route(Scatter scatter, Function<SqlException, Route> gather) {
        Execution execution = scatter.execution();
        if (merge == null) {
            return beforeGather(execution, reason, gather);
        }
        try {
            return merge.route(scatter, () -> beforeGather(execution, reason, gather));
        } catch (SqlException declined) {
            return beforeGather(execution, declined, gather);
        }
    }

    /** For an execution that the shards cannot run as it is written. MySQL's own errors are thrown. */
    public Route beforeGather(Execution execution, SqlException why, Function<SqlException, Route> gather) {
        if (!why.is(ErrorCode.UNSUPPORTED_ACROSS_SHARDS)) {
            throw why;
        }
        return partial == null
                ? gather.apply(why)
                : new Route.Attempt(new Route.Instead(partial.bind(execution)), () -> gather.apply(why));
    }
}
