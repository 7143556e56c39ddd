package io.shardline.routing;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.analysis.Traits;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.Route;
import io.shardline.routing.plan.SessionView;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.rewrite.SqlBuffer;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The server's own EXPLAIN, which goes to the first physical table that the statement would reach.
 *
 * @param start the first token of the statement to explain
 */
record Explain(Plan explained, int start) implements Plan {
    private static final Set<String> STATEMENTS = Functions.words("SELECT WITH ( INSERT REPLACE UPDATE DELETE");

    /** Null if the statement describes a table. */
    static @Nullable Plan plan(Tokens tokens, SessionView session, Function<Tokens, Plan> planner) {
        if (tokens.is(0, "EXPLAIN") && tokens.is(1, "ROUTE") && tokens.count() > 2 && !tokens.is(2, ".")) {
            if (tokens.is(2, "EXPLAIN")) {
                throw tokens.syntaxError(2);
            }
            return ExplainRoute.plan(rest(tokens, 2), session, planner);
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
                ? new Explain(planner.apply(rest(tokens, start)), start)
                : null;
    }

    private static Tokens rest(Tokens tokens, int start) {
        return Lexer.lex(tokens.text(), tokens.start(start), tokens.dialect());
    }

    @Override
    public Route bind(Tokens statement, SessionView session) {
        Tokens rest = rest(statement, start);
        List<ShardStatement> first = statementsOf(explained.bind(rest, session));
        // Where the tables depend on rows that are fetched first, any of them will do.
        ShardStatement sample = first.isEmpty() ? explained.describe(rest, session) : first.get(0);
        if (sample == null) {
            throw ErrorCode.UNSUPPORTED.exception("EXPLAIN of a statement that no one shard runs; try EXPLAIN ROUTE");
        }
        return Route.Read.onPrimary(List.of(prefixed(statement, sample)), null);
    }

    private static List<ShardStatement> statementsOf(Route step) {
        if (step instanceof Route.Read read) {
            return read.statements();
        } else if (step instanceof Route.NeedsIds ids) {
            return statementsOf(ids.withFirstId().apply(1));
        } else if (step instanceof Route.Attempt attempt) {
            return statementsOf(attempt.first());
        } else if (step instanceof Route.Atomic steps) {
            return statementsOf(steps.first());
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
        ShardStatement described = explained.describe(rest(statement, start), session);
        return described == null ? null : prefixed(statement, described);
    }
}
