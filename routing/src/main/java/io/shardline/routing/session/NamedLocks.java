package io.shardline.routing.session;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Shard;
import io.shardline.routing.schema.Topology;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * GET_LOCK() and its kin. One server holds the locks of all proxies, and evaluates the calls where they stand, on the
 * session's own connection. The calls are wrapped so that they count the session's locks, keep off the proxy's own,
 * and give clients' connection ids.
 */
public final class NamedLocks {
    /** A user variable that counts the session's locks during a statement. */
    public static final String HELD = "_shardline_locks_held";

    /** A user variable for the server's id of a lock's holder. */
    public static final String HOLDER = "_shardline_lock_holder";

    /** Wrapping makes a call up to some kilobytes long. */
    private static final int MAX_CALLS = 1000;

    private static final int ID_BITS = 31;
    /** With a server's connection id and a bit number: a lock that the connection holds if its client's id has that bit. */
    private static final String MARK = "CONCAT('shardline:client:', %s, ':%d')";

    private NamedLocks() {}

    /** Where the locks are. It must be the same for every user, current database and proxy. */
    public static Shard home(Topology topology) {
        return topology.databases().iterator().next().defaultShard();
    }

    /** The statement on the locks' server, if it can run there. */
    public static ShardStatement atHome(ShardStatement statement, Topology topology) {
        Shard home = home(topology);
        if (statement.shard().server().equals(home.server())) {
            return statement;
        }
        if (!statement.tables().isEmpty() || statement.needsSchema()) {
            throw ErrorCode.UNSUPPORTED.exception(
                    "named-lock functions in a query on another server than " + home.server() + "; call them alone");
        }
        return new ShardStatement(home, statement.sql(), List.of(), ShardStatement.NO_KEY, false);
    }

    /** An expression that lets every proxy tell which client a connection holds its locks for. */
    public static String marks(long clientId) {
        return IntStream.range(0, ID_BITS)
                .filter(bit -> (clientId >> bit & 1) != 0)
                .mapToObj(bit -> "GET_LOCK(" + MARK.formatted("CONNECTION_ID()", bit) + ", 0)")
                .collect(Collectors.joining(" + "));
    }

    /** The statement with its calls wrapped, which changes its labels. */
    public static ShardStatement wrapped(ShardStatement statement, Dialect dialect, long clientId) {
        Tokens tokens = Lexer.lex(statement.sql(), 0, dialect);
        Insertions sql = new Insertions(tokens);
        int calls = 0;
        for (int i = 0; i < tokens.count(); i++) {
            String function = Functions.namedLockCall(tokens, i);
            if (function != null) {
                if (++calls > MAX_CALLS) {
                    throw ErrorCode.LIMIT_EXCEEDED.exception(
                            "it calls named-lock functions more than " + MAX_CALLS + " times");
                }
                Span arguments = Syntax.inside(tokens, i + 1);
                wrapCall(function, new Span(i, arguments.to() + 1), clientId, sql);
                if (!arguments.isEmpty()) {
                    guardName(Syntax.split(tokens, arguments).get(0), dialect, sql);
                }
            }
        }
        return sql.appliedTo(statement);
    }

    private static void wrapCall(String function, Span call, long clientId, Insertions sql) {
        String counted = " WHEN 1 THEN (@" + HELD + " := @" + HELD + " %s 1) IS NOT NULL WHEN 0 THEN 0 END)";
        switch (function) {
            case "GET_LOCK" -> sql.around(call, "(CASE ", counted.formatted("+"));
            case "RELEASE_LOCK" -> sql.around(call, "(CASE ", counted.formatted("-"));
            case "RELEASE_ALL_LOCKS" ->
                sql.around(call, " IF(", " + " + marks(clientId) + ", @" + HELD + " - (@" + HELD + " := 0), 0)");
            // Not IS NULL, which MySQL evaluates beforehand, so that a later call would overwrite the holder.
            case "IS_USED_LOCK" -> sql.around(call, " IF((@" + HOLDER + " := ", ") > 0, " + client() + ", NULL)");
            default -> {}
        }
    }

    /** A holder without marks is no client of a proxy, and keeps the server's id. */
    private static String client() {
        return IntStream.range(0, ID_BITS)
                .mapToObj(bit -> "(IS_USED_LOCK(" + MARK.formatted("@" + HOLDER, bit) + ") IS NOT NULL) << " + bit)
                .collect(Collectors.joining(" | ", "CAST(IFNULL(NULLIF(", ", 0), @" + HOLDER + ") AS UNSIGNED)"));
    }

    /** The proxy's own names start with "shardline:". MySQL ignores the case of names, and MariaDB does not. */
    private static void guardName(Span name, Dialect dialect, Insertions sql) {
        sql.around(name, dialect.version().mariaDb() ? "REPLACE((" : "REPLACE(LOWER(", "), 'shardline', 'shardline~')");
    }
}
