package io.shardline.routing.routine;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.ServerVersion;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.PlanContext;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.LogicalDatabase;
import io.shardline.routing.schema.PhysicalTable;
import io.shardline.routing.schema.Routine;
import io.shardline.routing.schema.Topology;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a stored program and the routines that it calls may do. A server runs them on one shard's tables.
 *
 * @param shardedTableObjection why it would read one shard's rows of a table, or change one copy
 * @param harm that, or why it would leave state on a pooled connection that no CALL brings back
 * @param doubt what else it does that one server would do differently
 * @param tables those that it names, on the default shard
 * @param variables what it assigns, as {@link Traits#assignedVariables()} gives it
 * @param temporaryTables those that it may create, change or drop
 * @param commits whether it may begin or end a transaction
 * @param callsRoutines whether it calls another procedure or stored function
 * @param readsCallersId whether it reads LAST_INSERT_ID() before any INSERT of its own
 */
public record RoutineBody(
        @Nullable String shardedTableObjection,
        @Nullable String harm,
        @Nullable String doubt,
        Set<PhysicalTable> tables,
        Set<String> variables,
        Set<String> temporaryTables,
        boolean commits,
        boolean callsRoutines,
        boolean readsCallersId) {
    private static final Set<String> CALLERS =
            Functions.words("CALL DELETE DO INSERT REPLACE SELECT TABLE UPDATE VALUES WITH");

    /** After these, a name with a parenthesis is a table's, with its columns. */
    private static final Set<String> BEFORE_TABLES = Functions.words("IGNORE INSERT INTO RECURSIVE REPLACE WITH");

    /** A database is one snapshot of rules and routines, so what is found holds for as long as it is in use. */
    private static final LoadingCache<LogicalDatabase, Map<Routine, RoutineBody>> READ =
            Caffeine.newBuilder().weakKeys().build(database -> new ConcurrentHashMap<>());

    /** That of a CREATE PROCEDURE, FUNCTION or TRIGGER. */
    public static RoutineBody of(Tokens create, LogicalDatabase database) {
        BodyScan scan = new BodyScan(database, create.dialect().version());
        scan.program(create);
        return scan.result();
    }

    public static RoutineBody of(Routine routine, LogicalDatabase database, ServerVersion version) {
        return READ.get(database).computeIfAbsent(routine, unread -> {
            BodyScan scan = new BodyScan(database, version);
            scan.routine(routine);
            return scan.result();
        });
    }

    /** Refuses a shard's statement that calls a harmful function, such as one made directly on the servers. */
    public static void checkFunctions(ShardStatement statement, Dialect dialect, Topology topology) {
        LogicalDatabase database = topology.database(statement.shard().database());
        Tokens tokens = Lexer.lex(statement.sql(), 0, dialect);
        if (database == null || !mayCall(tokens)) {
            return;
        }
        for (int i = 0; i < tokens.count(); i++) {
            Routine function = Functions.isStoredFunction(tokens, i)
                    ? database.routine(Routine.Kind.FUNCTION, tokens.name(i))
                    : null;
            String harm = function == null
                    ? null
                    : of(function, database, dialect.version()).harmInExpression();
            if (harm != null) {
                throw ErrorCode.UNSUPPORTED.exception("the function '" + tokens.name(i) + "', since " + harm);
            }
        }
    }

    /** Whether a client's statement seems to call a stored function that the catalog lacks. */
    public static boolean callsUnknown(Tokens tokens, PlanContext context, Topology topology) {
        if (!mayCall(tokens)) {
            return false;
        }
        for (int i = 0; i < tokens.count(); i++) {
            if (!Functions.isStoredFunction(tokens, i) || Functions.sequenceNameAt(tokens, i) >= 0) {
                continue;
            }
            boolean qualified = tokens.is(i - 1, ".");
            int before = i - (qualified ? 3 : 1);
            String name = qualified ? tokens.name(i - 2) : context.database();
            LogicalDatabase database = name == null ? null : topology.database(name);
            boolean table = BEFORE_TABLES.contains(tokens.word(before));
            if (database != null && !table && database.routine(Routine.Kind.FUNCTION, tokens.name(i)) == null) {
                return true;
            }
        }
        return false;
    }

    private static boolean mayCall(Tokens tokens) {
        return tokens.is(0, "(") || CALLERS.contains(tokens.word(0));
    }

    /** Why it cannot be a procedure; null if it can. */
    public @Nullable String objection() {
        return harm != null ? harm : doubt;
    }

    /** Why it cannot be a function or a trigger; null if it can. */
    public @Nullable String objectionInExpression() {
        String found = harmInExpression();
        if (found == null && readsCallersId) {
            return "it reads its caller's LAST_INSERT_ID(), which only a procedure may";
        }
        return found != null ? found : doubt;
    }

    private @Nullable String harmInExpression() {
        if (harm != null || (variables.isEmpty() && temporaryTables.isEmpty())) {
            return harm;
        }
        return "it sets a user variable or LAST_INSERT_ID(), or makes a temporary table, which only a procedure may";
    }

    /** Whether it gives the same on every shard. */
    public boolean isSelfContained() {
        return tables.isEmpty() && !callsRoutines && objectionInExpression() == null;
    }
}
