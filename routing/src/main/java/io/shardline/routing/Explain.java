package io.shardline.routing;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.merge.Merge;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * EXPLAIN ROUTE, which the proxy answers without running anything, and the server's own EXPLAIN, which goes to the first
 * physical table that the statement would reach.
 *
 * @param start the first token of the statement to explain
 */
record Explain(Plan explained, int start, boolean route) implements Plan {
    private static final Set<String> STATEMENTS = Functions.words("SELECT WITH ( INSERT REPLACE UPDATE DELETE");
    private static final List<String> COLUMNS = List.of("tier", "shard", "tables", "statement");

    /** Null if the statement describes a table. */
    static @Nullable Plan plan(Tokens tokens, Function<Tokens, Plan> planner) {
        if (tokens.is(0, "EXPLAIN") && tokens.is(1, "ROUTE") && tokens.count() > 2 && !tokens.is(2, ".")) {
            if (tokens.is(2, "EXPLAIN")) {
                throw tokens.syntaxError(2);
            }
            return new Explain(planner.apply(rest(tokens, 2)), 2, true);
        }
        if (tokens.is(1, "ANALYZE") || tokens.is(1, "FOR")) {
            throw ErrorCode.UNSUPPORTED.exception("EXPLAIN " + tokens.word(1));
        }
        int start = tokens.is(1, "FORMAT") && tokens.is(2, "=")
                ? 4
                : tokens.is(1, "EXTENDED") || tokens.is(1, "PARTITIONS") ? 2 : 1;
        if (!Traits.of(tokens).assignedVariables().isEmpty()) {
            // A server evaluates constant subqueries while it explains, so the variable would stay on its connection.
            throw ErrorCode.UNSUPPORTED.exception("EXPLAIN of a statement that assigns a user variable");
        }
        return STATEMENTS.contains(tokens.is(start, "(") ? "(" : tokens.word(start))
                ? new Explain(planner.apply(rest(tokens, start)), start, false)
                : null;
    }

    private static Tokens rest(Tokens tokens, int start) {
        return Lexer.lex(tokens.text(), tokens.start(start), tokens.dialect());
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Tokens rest = rest(statement, start);
        List<List<@Nullable String>> rows = new ArrayList<>();
        Route first = firstStep(explained.bind(rest, session), rows);
        if (route) {
            render(first, statement.dialect().charset(), rows);
            return new Route.Rows(COLUMNS, rows);
        }
        // Where the tables depend on rows that are fetched first, any of them will do.
        ShardStatement sample = statementsOf(first).isEmpty()
                ? Objects.requireNonNull(explained.describe(rest, session))
                : statementsOf(first).get(0);
        return Route.Read.onPrimary(List.of(prefixed(statement, sample)), null);
    }

    private static Route firstStep(Route route, List<List<@Nullable String>> rows) {
        if (route instanceof Route.NeedsIds ids) {
            rows.add(row("ids", null, ids.table().name(), "take " + ids.count() + "; shown as if they began at 1"));
            return firstStep(ids.withFirstId().apply(1), rows);
        }
        return route instanceof Route.Atomic steps ? firstStep(steps.first(), rows) : route;
    }

    private static void render(Route step, CharacterSet charset, List<List<@Nullable String>> rows) {
        if (step instanceof Route.Fetch fetch) {
            render("fetch", fetch.read().statements(), charset, rows);
            rows.add(row("then", null, null, fetch.purpose()));
        } else if (step instanceof Route.Then then) {
            render(then.write(), charset, rows);
            rows.add(row("then", null, null, "bring the indexes up to date"));
        } else if (step instanceof Route.Write write) {
            render(write.copies() ? "broadcast" : "write", write.statements(), charset, rows);
            render("index", write.upkeep(), charset, rows);
        } else if (step instanceof Route.Read read) {
            Merge merge = read.merge();
            render(merge == null ? "relay" : "merge", read.statements(), charset, rows);
            if (merge != null) {
                merge.explain().forEach(line -> rows.add(row("merge", null, null, line)));
            }
        } else if (step instanceof Route.Ddl ddl && !ddl.statements().isEmpty()) {
            render("ddl", ddl.statements(), charset, rows);
        } else {
            rows.add(row("proxy", null, null, "answered without a shard"));
        }
    }

    private static void render(
            String tier, List<ShardStatement> statements, CharacterSet charset, List<List<@Nullable String>> rows) {
        for (ShardStatement each : statements) {
            String tables = each.tables().stream()
                    .map(table -> table.shard().schema() + "." + table.name())
                    .distinct()
                    .collect(Collectors.joining(", "));
            rows.add(row(tier, each.shard().name(), tables, new String(each.sql(), charset.java())));
        }
    }

    private static List<@Nullable String> row(@Nullable String... values) {
        return Arrays.asList(values);
    }

    private static List<ShardStatement> statementsOf(Route step) {
        if (step instanceof Route.Read read) {
            return read.statements();
        }
        return step instanceof Route.Write write ? write.statements() : List.of();
    }

    private ShardStatement prefixed(Tokens statement, ShardStatement first) {
        byte[] sql = new SqlBuffer(statement.dialect().charset(), first.sql().length)
                .copy(statement, 0, start)
                .text(" ")
                .append(first.sql())
                .toBytes();
        return new ShardStatement(first.shard(), sql, first.tables(), ShardStatement.NO_KEY, first.needsSchema());
    }

    @Override
    public @Nullable ShardStatement describe(Tokens statement, SessionView session) {
        ShardStatement described = route ? null : explained.describe(rest(statement, start), session);
        return described == null ? null : prefixed(statement, described);
    }
}
