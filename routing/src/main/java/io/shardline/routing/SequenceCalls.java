package io.shardline.routing;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.RewrittenPlan;
import io.shardline.routing.scan.Cursor;
import io.shardline.routing.scan.Rewrite;
import io.shardline.routing.scan.TableName;
import io.shardline.routing.schema.Topology;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells every use of a sequence as a call with a bare name, which is then planned as any stored function is. */
final class SequenceCalls {
    private SequenceCalls() {}

    /** Null if there is nothing to respell. */
    static @Nullable Plan plan(
            Tokens statement, PlanContext context, Topology topology, Function<Tokens, Plan> planner) {
        return IntStream.range(0, statement.count()).anyMatch(i -> needsRespelling(statement, i))
                ? new RewrittenPlan(statement, tokens -> respelled(tokens, context, topology), planner)
                : null;
    }

    private static boolean needsRespelling(Tokens tokens, int i) {
        int name = Functions.sequenceNameAt(tokens, i);
        return name >= 0 && (tokens.is(i, "NEXT") || tokens.is(name + 1, "."));
    }

    private static Tokens respelled(Tokens tokens, PlanContext context, Topology topology) {
        Rewrite sql = new Rewrite(tokens);
        for (int i = 0; i < tokens.count(); i++) {
            if (needsRespelling(tokens, i)) {
                TableName name = new Cursor(tokens, Functions.sequenceNameAt(tokens, i), tokens.count()).tableName();
                if (!Names.database(topology, context, name.database()).name().equals(context.database())) {
                    throw ErrorCode.UNSUPPORTED.exception("a sequence outside the current database");
                }
                String bare = SqlText.quoteName(name.name());
                if (tokens.is(i, "NEXT")) {
                    sql.replace(i, name.to(), "NEXTVAL(" + bare + ")");
                } else {
                    sql.replace(name.from(), name.to(), bare);
                }
            }
        }
        sql.keepLabels(column -> null);
        return sql.toTokens();
    }
}
