package io.shardline.routing.mask;

import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.routine.RoutineBody;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;
import org.jspecify.annotations.Nullable;

/** A stored program runs on a server, out of the masks' reach. So only one that needs nothing but its arguments is safe. */
final class Programs {
    private Programs() {}

    static boolean isSafe(Routine program, LogicalDatabase database, Tokens caller) {
        return RoutineBody.of(program, database, caller.dialect().version()).isSelfContained();
    }

    /** The first that a statement calls, or null. The planners refuse a function that is not known. */
    static @Nullable String unsafeFunction(Tokens statement, @Nullable String current, Topology topology) {
        for (int i = 0; i < statement.count(); i++) {
            if (!Functions.isStoredFunction(statement, i)) {
                continue;
            }
            String name = statement.is(i - 1, ".") ? statement.name(i - 2) : current;
            for (LogicalDatabase database : topology.databases()) {
                Routine function = database.routine(Routine.Kind.FUNCTION, statement.name(i));
                if (function != null
                        && (name == null || name.equals(database.name()))
                        && !isSafe(function, database, statement)) {
                    return function.name();
                }
            }
        }
        return null;
    }
}
