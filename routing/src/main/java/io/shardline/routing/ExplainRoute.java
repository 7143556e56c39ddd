package io.shardline.routing;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.scan.UncachedPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** EXPLAIN ROUTE, which shows a statement's steps as far as they are known without running any. */
final class ExplainRoute {
    private static final List<String> COLUMNS = List.of("tier", "shard", "tables", "statement");

    private final SessionView session;
    private final Function<Tokens, Plan> planner;
    private final List<List<@Nullable String>> rows = new ArrayList<>();

    private ExplainRoute(SessionView session, Function<Tokens, Plan> planner) {
        this.session = session;
        this.planner = planner;
    }

    /** The answer is made here, and so off the event loop, since a step may have to be planned too. */
    static Plan plan(Tokens statement, SessionView session, Function<Tokens, Plan> planner) {
        Function<SessionView, Route> answer = asking -> {
            ExplainRoute explain = new ExplainRoute(asking, planner);
            explain.statement(statement);
            return new Route.Rows(COLUMNS, explain.rows);
        };
        if (IntStream.range(0, statement.count()).anyMatch(i -> statement.kind(i) == TokenKind.PARAMETER)) {
            // It is only being prepared.
            return new UncachedPlan(answer);
        }
        Route rows = answer.apply(session);
        return new UncachedPlan(any -> rows);
    }

    private void statement(Tokens statement) {
        step(planner.apply(statement).bind(statement, session));
    }

    private void step(Route step) {
        if (step instanceof Route.NeedsIds ids) {
            add("ids", null, ids.table().name(), "take " + ids.count() + "; shown as if they began at 1");
            step(ids.withFirstId().apply(1));
        } else if (step instanceof Route.Atomic steps) {
            step(steps.first());
        } else if (step instanceof Route.Together steps) {
            step(steps.first());
        } else if (step instanceof Route.Attempt attempt) {
            step(attempt.first());
        } else if (step instanceof Route.Aside aside) {
            step(aside.read());
            then(aside.purpose());
        } else if (step instanceof Route.Instead instead) {
            statement(instead.statement());
        } else if (step instanceof Route.Query query) {
            input(query.statement());
            then(query.purpose());
        } else if (step instanceof Route.Queries queries) {
            queries.statements().forEach(this::input);
            then(queries.purpose());
        } else if (step instanceof Route.Stored stored) {
            step(stored.source());
            then(stored.purpose());
        } else if (step instanceof Route.Change change) {
            statement(change.statement());
            then("make the other changes");
        } else if (step instanceof Route.Applied applied) {
            step(applied.write());
            then("make the other changes");
        } else if (step instanceof Route.Fetch fetch) {
            shards("fetch", fetch.read().statements());
            then(fetch.purpose());
        } else {
            last(step);
        }
    }

    private void last(Route step) {
        if (step instanceof Route.Write write) {
            shards(write.copies() ? "broadcast" : "write", write.statements());
            shards("index", write.upkeep());
        } else if (step instanceof Route.Read read) {
            Merge merge = read.merge();
            shards(merge == null ? "relay" : "merge", read.statements());
            if (merge != null) {
                merge.explain().forEach(line -> add("merge", null, null, line));
            }
        } else if (step instanceof Route.Evaluate evaluate) {
            add("evaluate", null, null, text(evaluate.evaluation().sql()));
        } else if (step instanceof Route.Ddl ddl && !ddl.statements().isEmpty()) {
            shards("ddl", ddl.statements());
        } else {
            add("proxy", null, null, "answered without a shard");
        }
    }

    private void input(Tokens query) {
        add("gather", null, null, query.source(0, query.count()));
        statement(query);
    }

    private void then(String purpose) {
        add("then", null, null, purpose);
    }

    private void shards(String tier, List<ShardStatement> statements) {
        for (ShardStatement each : statements) {
            String tables = each.tables().stream()
                    .map(table -> table.shard().schema() + "." + table.name())
                    .distinct()
                    .collect(Collectors.joining(", "));
            add(tier, each.shard().name(), tables, text(each.sql()));
        }
    }

    private String text(byte[] sql) {
        return new String(sql, session.context().dialect().charset().java());
    }

    private void add(@Nullable String... values) {
        rows.add(Arrays.asList(values));
    }
}
