package io.shardline.routing.scatter;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.ScatterSelect;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.FoundRows;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.mergeplan.KeySelect;
import io.shardline.routing.mergeplan.MergePlan;
import io.shardline.routing.mergeplan.MergePlanner;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.schema.LogicalTable;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A query whose shards' results the proxy can merge.
 *
 * @param clause its LIMIT
 * @param keys set if it has a LIMIT, and its sort keys tell which rows it returns
 */
record MergeTier(
        MergePlan plan,
        SourceClauses source,
        io.shardline.routing.model.@Nullable Limit clause,
        @Nullable KeySelect keys,
        @Nullable LockPlan locks,
        List<LogicalTable> tables) {
    private static final int ABSENT = io.shardline.routing.model.Limit.ABSENT;

    /** Declines by throwing {@link io.shardline.protocol.SqlException}. */
    static MergeTier of(ScatterSelect block, Tokens tokens, List<LogicalTable> tables) {
        SourceClauses source = SourceClauses.of(block.select(), tokens);
        return new MergeTier(
                MergePlanner.plan(block, tokens),
                source,
                block.select().limit(),
                block.select().limit() == null ? null : KeySelect.of(block, tokens, false),
                LockPlan.of(block, tokens, source),
                tables);
    }

    /** @param otherwise for values that turn out not to be mergeable */
    Route route(Scatter scatter, Supplier<Route> otherwise) {
        MergedQuery query = new MergedQuery(scatter, plan.bind(scatter.execution()), source);
        Route route = route(query, limit(scatter.execution()));
        // A stored function must not run twice.
        return query.plan().pipeline().readsValues() && !scatter.dispatch().needsSchema()
                ? new Route.Attempt(route, otherwise)
                : route;
    }

    private Route route(MergedQuery query, Limit limit) {
        Scatter scatter = query.scatter();
        boolean countsAll = scatter.traits().countsFoundRows();
        if (!scatter.dispatch().needsSchema()) {
            if (locks != null && !countsAll && limit.count() > 0 && limit.reach() <= LockedPage.MAX_ROWS) {
                return together(
                        scatter,
                        new Route.Attempt(
                                new LockedPage(query, locks, limit).route(),
                                () -> query.rows(List.of(), limit, FoundRows.reached())));
            }
            if (keys != null && !scatter.traits().locking()) {
                KeySelect sortKeys = keys;
                if (countsAll) {
                    return together(
                            scatter,
                            query.count(
                                    keys,
                                    source.and(List.of()),
                                    "read the page",
                                    counts -> page(
                                            query,
                                            sortKeys,
                                            limit,
                                            skipped -> new FoundRows.Known(MergedQuery.sum(counts)))));
                }
                if (isDeep(scatter, limit)) {
                    return together(scatter, page(query, keys, limit, FoundRows.After::new));
                }
            }
        }
        return query.rows(List.of(), limit, countsAll ? new FoundRows.All() : FoundRows.reached());
    }

    private static Route page(MergedQuery query, KeySelect keys, Limit limit, LongFunction<FoundRows> found) {
        return isDeep(query.scatter(), limit)
                ? new DeepPage(query, keys, limit, found).route()
                : query.rows(List.of(), limit, found.apply(0));
    }

    /** Under READ COMMITTED, each step of a transaction would see other rows, and the page could have holes. */
    private static boolean isDeep(Scatter scatter, Limit limit) {
        SessionView session = scatter.execution().session();
        return limit.count() > 0
                && DeepPage.isDeep(limit.offset(), scatter.targets().size())
                && (!session.inTransaction() || session.locksGaps());
    }

    private Route together(Scatter scatter, Route first) {
        return new Route.Together(
                tables,
                scatter.reads(),
                scatter.traits().locking(),
                scatter.traits().usesClock(),
                first);
    }

    private Limit limit(Execution execution) {
        if (clause == null) {
            long sessionLimit = execution.session().selectLimit();
            return sessionLimit < 0 ? Limit.NONE : new Limit(0, sessionLimit);
        }
        return new Limit(
                clause.offset() == ABSENT ? 0 : read(execution, clause.offset()), read(execution, clause.count()));
    }

    private static long read(Execution execution, int plannedToken) {
        Tokens tokens = execution.tokens();
        int token = execution.token(plannedToken);
        String digits = tokens.source(token, token + 1);
        if (tokens.kind(token) != TokenKind.INTEGER) {
            throw ErrorCode.SYNTAX.exception(digits);
        }
        try {
            long value = Long.parseUnsignedLong(digits);
            return value < 0 ? Long.MAX_VALUE : value;
        } catch (NumberFormatException e) {
            throw ErrorCode.SYNTAX.exception(digits);
        }
    }
}
