package io.shardline.routing.analysis;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.Functions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What a statement's tokens tell of it, wherever in it they stand.
 *
 * @param assignedVariables the user variables that {@code :=} or INTO sets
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

    public static Traits of(Tokens tokens) {
        boolean locking = false;
        boolean usesClock = false;
        boolean countsFoundRows = false;
        boolean countsRows = false;
        boolean readsServerState = false;
        boolean into = false;
        Set<String> assigned = new LinkedHashSet<>();
        for (int i = 0; i < tokens.count(); i++) {
            locking |= Syntax.startsLocking(tokens, i);
            usesClock |= Functions.isClock(tokens, i);
            countsFoundRows |= tokens.is(i, "SQL_CALC_FOUND_ROWS");
            countsRows |= tokens.is(i, "ROWNUM") && tokens.is(i + 1, "(");
            readsServerState |= tokens.kind(i) == TokenKind.SYSTEM_VARIABLE;
            boolean variable = tokens.kind(i) == TokenKind.USER_VARIABLE;
            into = tokens.is(i, "INTO") || (into && (variable || tokens.is(i, ",")));
            if (variable && (into || tokens.is(i + 1, ":="))) {
                assigned.add(tokens.name(i));
            }
        }
        return new Traits(locking, usesClock, countsFoundRows, countsRows, readsServerState, List.copyOf(assigned));
    }

    /** A write does not report variables, so they would stay behind on a pooled connection. */
    public void refuseAssignmentsInWrite() {
        if (!assignedVariables.isEmpty()) {
            throw ErrorCode.UNSUPPORTED.exception("assigning a user variable in a statement that writes");
        }
    }

    /** Whether one row's values can depend on the rows that came before it. */
    boolean carriesState() {
        return countsRows || !assignedVariables.isEmpty();
    }
}
