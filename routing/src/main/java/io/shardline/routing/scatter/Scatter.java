package io.shardline.routing.scatter;

import io.shardline.config.ReadMode;
import io.shardline.routing.analysis.Dispatch;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.merge.FoundRows;
import io.shardline.routing.merge.Limit;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.merge.Pipeline;
import io.shardline.routing.mergeplan.ShardSelect;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.Execution;
import io.shardline.routing.rewrite.ShardSql;
import io.shardline.routing.rewrite.Target;
import io.shardline.routing.term.Fragment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One execution of a query, and the several targets that it reaches. */
public record Scatter(Execution execution, Dispatch dispatch, List<Target> targets, ReadMode reads, Traits traits) {
    /** Reads each target, by its index, that has a statement. */
    Route.Read read(IntFunction<@Nullable Fragment> statementFor, Merge merge) {
        List<ShardStatement> statements = new ArrayList<>(targets.size());
        for (int i = 0; i < targets.size(); i++) {
            Fragment statement = statementFor.apply(i);
            if (statement != null) {
                ShardSql sql = new ShardSql(dispatch.edits(), execution, targets.get(i));
                statement.write(sql);
                statements.add(dispatch.statement(sql.toBytes(), targets.get(i), ShardStatement.NO_KEY));
            }
        }
        return new Route.Read(statements, merge, reads, traits.locking(), traits.usesClock(), List.of(), false, null);
    }

    Merge merge(Pipeline pipeline, Limit limit, FoundRows found) {
        SessionView session = execution.session();
        return (session.setsSortLength() ? pipeline.doubtingOrder() : pipeline)
                .bind(limit, found, session.divPrecisionIncrement());
    }

    Merge concatenation() {
        return merge(Pipeline.CONCATENATION, Limit.NONE, FoundRows.reached());
    }

    /** @param source the FROM and WHERE clauses */
    Fragment select(ShardSelect select, Fragment source, Limit rows) {
        // The shards run under the session's sql_select_limit too, which only a LIMIT overrides.
        String limit = rows.equals(Limit.NONE) && execution.session().selectLimit() < 0
                ? ""
                : " LIMIT " + (rows.offset() > 0 ? rows.offset() + ", " : "") + rows.count();
        return sql -> {
            select.head().write(sql);
            source.write(sql.text(" "));
            select.tail().write(sql);
            sql.text(limit);
        };
    }
}
