package io.shardline.routing.analysis;

import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's tokens tell of it, wherever in it they stand.
 *
 * @param assignedVariables the user variables that {@code :=} or INTO sets, and the session's other state that it
 *     changes: {@link #LAST_INSERT_ID} and {@link #NAMED_LOCKS}
 * @param countsRows whether it has ROWNUM()
 * @param readsServerState whether it reads a system variable of the server that it runs on
 */
public record Traits(
        boolean locking,
        boolean usesClock,
        boolean countsFoundRows,
        boolean countsRows,
        boolean readsServerState,
        List<String> assignedVariables) {

    /** No variable can have these names. */
    public static final String LAST_INSERT_ID = "\0last_insert_id";

    public static final String NAMED_LOCKS = "\0named_locks";

    public static Traits of(Tokens tokens) {
        boolean locking = false;
        boolean usesClock = false;
        boolean countsFoundRows = false;
        boolean countsRows = false;
        boolean readsServerState = false;
        for (int i = 0; i < tokens.count(); i++) {
            locking |= Syntax.startsLocking(tokens, i);
            usesClock |= Functions.isClock(tokens, i);
            countsFoundRows |= tokens.is(i, "SQL_CALC_FOUND_ROWS");
            countsRows |= tokens.is(i, "ROWNUM") && tokens.is(i + 1, "(");
            readsServerState |= tokens.kind(i) == TokenKind.SYSTEM_VARIABLE;
        }
        return new Traits(locking, usesClock, countsFoundRows, countsRows, readsServerState, assignedVariables(tokens));
    }

    /** The {@link #assignedVariables()} alone. */
    public static List<String> assignedVariables(Tokens tokens) {
        boolean into = false;
        Set<String> assigned = new LinkedHashSet<>();
        for (int i = 0; i < tokens.count(); i++) {
            boolean variable = tokens.kind(i) == TokenKind.USER_VARIABLE;
            into = tokens.is(i, "INTO") || (into && (variable || tokens.is(i, ",")));
            String name = into && variable ? tokens.name(i) : assignedAt(tokens, i);
            if (name != null) {
                assigned.add(name);
            }
        }
        return List.copyOf(assigned);
    }

    /** Whether a token starts an expression that changes the session, and so must be evaluated where it stands. */
    public static boolean assigns(Tokens tokens, int i) {
        return assignedAt(tokens, i) != null;
    }

    private static @Nullable String assignedAt(Tokens tokens, int i) {
        if (tokens.kind(i) == TokenKind.USER_VARIABLE) {
            return tokens.is(i + 1, ":=") ? tokens.name(i) : null;
        }
        if (SessionReference.setsLastInsertId(tokens, i)) {
            return LAST_INSERT_ID;
        }
        return Functions.namedLockCall(tokens, i) == null ? null : NAMED_LOCKS;
    }

    /** Whether one row's values can depend on the rows that came before it. */
    boolean carriesState() {
        return countsRows || !assignedVariables.isEmpty();
    }
}
