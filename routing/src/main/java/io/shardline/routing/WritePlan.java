package io.shardline.routing;

import io.shardline.config.ReadMode;
import io.shardline.protocol.SqlException;
import io.shardline.routing.analysis.IndexLookup;
import io.shardline.routing.analysis.KeyAssignment;
import io.shardline.routing.analysis.Write;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Edits;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.transfer.Counts;
import io.shardline.routing.transfer.Passage;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE, a DELETE, or an INSERT with a query in it. Each execution goes to the shards as it is if its values allow,
 * and else runs in steps.
 *
 * @param where the WHERE clause of an UPDATE
 */
record WritePlan(Edits edits, @Nullable Write direct, Span where, Function<Execution, Route> steps) implements Plan {
    @Override
    public Route bind(Tokens statement, SessionView session) {
        Execution execution = edits.bind(statement, session);
        Write write = direct;
        if (write == null || !write.conditions().stream().allMatch(condition -> condition.test(execution))) {
            return steps.apply(execution);
        }
        if (!write.presumedKeys().isEmpty()) {
            return presuming(write.presumedKeys(), execution);
        }
        IndexLookup lookup = write.lookup();
        Route first = lookup == null
                ? route(write, execution, null)
                : lookup.route(execution, ReadMode.PRIMARY, holding -> route(write, execution, holding));
        return first instanceof Route.Fetch ? new Route.Atomic(first) : first;
    }

    private Route route(Write write, Execution execution, @Nullable BitSet holding) {
        Route route = write.route(execution, holding);
        return route != null ? route : steps.apply(execution);
    }

    /** The row most likely has the key that it is given, and is then found on that key's shard without any lookup. */
    private Route presuming(List<KeyAssignment> keys, Execution execution) {
        if (!keys.stream().allMatch(key -> key.keeps(key.value(), execution))) {
            return steps.apply(execution);
        }
        Tokens tokens = execution.tokens();
        Span condition = execution.span(where);
        Passage sql = Passage.of(new Span(0, condition.from() + 1));
        for (KeyAssignment key : keys) {
            sql = sql.then(Passage.of(execution.span(key.value()))
                    .within(" " + SqlText.quoteName(key.column().name()) + " =" + Passage.HOLE + " AND"));
        }
        sql = sql.then(Passage.of(new Span(condition.from() + 1, condition.to()))
                        .within(" (" + Passage.HOLE + ")"))
                .then(Passage.of(new Span(condition.to(), tokens.count())));
        return new Route.Atomic(new Route.Change(
                sql.statement(tokens, execution.session()),
                true,
                changed -> Counts.of(changed.info())[0] == 0 ? steps.apply(execution) : changed.done()));
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        try {
            return direct == null ? null : direct.dispatch().anywhere(statement, session);
        } catch (SqlException noServerHasAllTables) {
            return null;
        }
    }
}
