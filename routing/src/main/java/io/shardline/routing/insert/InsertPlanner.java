package io.shardline.routing.insert;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Plan;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.Topology;

/** Plans INSERT and REPLACE with VALUES or SET. A plan depends only on the statement's head. */
public final class InsertPlanner {
    private InsertPlanner() {}

    /** The number of tokens up to and including VALUES or SET; -1 if the rows come from a query. */
    public static int headLength(Tokens tokens) {
        for (int at = 1; at < tokens.count(); at++) {
            if (tokens.kind(at) != TokenKind.WORD || tokens.is(at - 1, ".")) {
                continue;
            }
            if (startsQuery(tokens, at) || (tokens.is(at, "VALUES") && tokens.is(at - 1, "("))) {
                return -1;
            }
            if (tokens.is(at, "VALUES") || tokens.is(at, "SET") || isValueKeyword(tokens, at)) {
                return at + 1;
            }
        }
        return -1;
    }

    /** VALUE is not reserved, so a table or a column may have that name. */
    private static boolean isValueKeyword(Tokens tokens, int at) {
        return tokens.is(at, "VALUE")
                && tokens.is(at + 1, "(")
                && at > 1
                && !tokens.is(at - 1, "INTO")
                && !tokens.is(at - 1, "IGNORE");
    }

    /** Whether this INSERT or REPLACE reads no table. */
    public static boolean handles(Tokens tokens) {
        int head = headLength(tokens);
        for (int at = head; head >= 0 && at < tokens.count(); at++) {
            if (startsQuery(tokens, at)) {
                return false;
            }
        }
        return head >= 0;
    }

    static boolean startsQuery(Tokens tokens, int at) {
        return tokens.kind(at) == TokenKind.WORD
                && (tokens.is(at, "SELECT") || tokens.is(at, "TABLE") || tokens.is(at, "WITH"));
    }

    public static Plan plan(Tokens tokens, PlanContext context, Topology topology) {
        Head head = Head.read(tokens);
        return new InsertPlan(head, new Target(head.resolve(context, topology), context));
    }
}
