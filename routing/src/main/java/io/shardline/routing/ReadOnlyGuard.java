package io.shardline.routing;

import io.shardline.config.Access;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.Names;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;

/**
 * Keeps a read-only user's query from writing, or locking rows. It goes by the tokens, so it holds wherever in the statement
 * they stand and whichever tier plans it.
 */
final class ReadOnlyGuard {
    private ReadOnlyGuard() {}

    static void check(Tokens tokens, PlanContext context, Topology topology) {
        // An INSERT is refused by its planner, and its table with its columns would look like a call.
        if (context.user().access() != Access.READ_ONLY || tokens.is(0, "INSERT") || tokens.is(0, "REPLACE")) {
            return;
        }
        LogicalDatabase current = context.database() == null ? null : topology.database(context.database());
        for (int i = 0; i < tokens.count(); i++) {
            int sequence = Functions.sequenceNameAt(tokens, i);
            if (Syntax.startsLocking(tokens, i)) {
                Names.requireWriter(context, "SELECT with locking clause", "*");
            } else if (sequence >= 0) {
                Names.requireWriter(context, "INSERT", tokens.name(sequence));
            } else if (Functions.isStoredFunction(tokens, i)
                    // The planners refuse unknown ones, since only they can tell a call from a list of columns.
                    && (tokens.is(i - 1, ".")
                            || (current != null && current.routine(Routine.Kind.FUNCTION, tokens.name(i)) != null))) {
                Names.requireWriter(context, "EXECUTE", tokens.name(i));
            }
        }
    }
}
