package io.shardline.routing.control;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.SystemVariable;
import io.shardline.routing.lex.SystemVariable.Scope;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@link Control} statements. */
public final class ControlParser {
    private static final int MAX_LONG_DIGITS = 18;
    private static final Set<String> OTHER_SET_STATEMENTS = Set.of("PASSWORD", "ROLE", "DEFAULT", "RESOURCE");

    private static final Set<String> KILL_OPTIONS = Set.of("HARD", "SOFT", "ID", "USER");

    private final Tokens tokens;
    private int at;

    private ControlParser(Tokens tokens) {
        this.tokens = tokens;
    }

    /** Returns null for a statement that is the router's to plan. */
    public static @Nullable Control parse(Tokens tokens) {
        if (tokens.is(0, "SELECT") || tokens.is(0, "INSERT") || tokens.is(0, "UPDATE")) {
            return null;
        }
        ControlParser parser = new ControlParser(tokens);
        Control control = parser.statement();
        if (control != null && parser.at < tokens.count()) {
            throw tokens.syntaxError(parser.at);
        }
        return control != null ? control : ObjectStatements.parse(tokens);
    }

    private @Nullable Control statement() {
        if (tokens.count() == 0) {
            return new Control.Nothing();
        } else if (accept("BEGIN")) {
            refuseIf(tokens.is(at, "NOT"), "compound statements");
            accept("WORK");
            return new Control.Begin(Characteristics.NONE, false);
        } else if (accept("START", "TRANSACTION")) {
            return startTransaction();
        } else if (accept("COMMIT")) {
            return end(true);
        } else if (accept("ROLLBACK")) {
            return end(false);
        } else if (accept("SAVEPOINT")) {
            return new Control.Savepoint(name());
        } else if (accept("RELEASE", "SAVEPOINT")) {
            return new Control.ReleaseSavepoint(name());
        } else if (accept("SET")) {
            return set();
        } else if (accept("USE")) {
            return new Control.Use(name());
        } else if (accept("KILL")) {
            return kill();
        }
        return accept("SHOW") ? show() : null;
    }

    private Control startTransaction() {
        Boolean readOnly = null;
        boolean snapshot = false;
        if (at < tokens.count()) {
            do {
                if (accept("WITH", "CONSISTENT", "SNAPSHOT")) {
                    snapshot = true;
                } else {
                    readOnly = accessMode(readOnly);
                }
            } while (accept(","));
        }
        return new Control.Begin(new Characteristics(null, readOnly), snapshot);
    }

    private boolean accessMode(@Nullable Boolean earlier) {
        boolean readOnly = accept("READ", "ONLY");
        if ((!readOnly && !accept("READ", "WRITE")) || (earlier != null && earlier != readOnly)) {
            throw tokens.syntaxError(at);
        }
        return readOnly;
    }

    private Control end(boolean commit) {
        accept("WORK");
        if (!commit && accept("TO")) {
            if (at + 1 < tokens.count()) {
                accept("SAVEPOINT");
            }
            return new Control.RollbackToSavepoint(name());
        }
        boolean chain = !accept("AND", "NO", "CHAIN") && accept("AND", "CHAIN");
        accept("NO", "RELEASE");
        refuseIf(tokens.is(at, "RELEASE"), "ending a transaction with RELEASE");
        return new Control.End(commit, chain);
    }

    private Control set() {
        refuseIf(OTHER_SET_STATEMENTS.contains(tokens.word(at)), "SET " + tokens.word(at));
        if (tokens.dialect().version().mariaDb() && !tokens.is(at + 1, "=") && accept("STATEMENT")) {
            return setStatement();
        }
        int start = at;
        Scope scope = scope();
        if (accept("TRANSACTION")) {
            return new Control.SetTransaction(scope == Scope.SESSION, characteristics());
        }
        at = start;
        return new Control.SetVariables(assignments());
    }

    private Control setStatement() {
        List<Assignment> assignments = assignments();
        if (!assignments.stream().allMatch(Assignment.OfSystemVariable.class::isInstance)
                || !accept("FOR")
                || at == tokens.count()) {
            throw tokens.syntaxError(at);
        }
        Tokens statement = tokens.slice(at, tokens.count());
        refuseIf(statement.is(0, "SET") && statement.is(1, "STATEMENT"), "SET STATEMENT within SET STATEMENT");
        at = tokens.count();
        return new Control.SetStatement(assignments, statement);
    }

    private List<Assignment> assignments() {
        List<Assignment> assignments = new ArrayList<>();
        do {
            assignments.add(assignment());
        } while (accept(","));
        return assignments;
    }

    private Scope scope() {
        Scope scope = sessionOnly(Scope.of(tokens.word(at)));
        at += scope == Scope.IMPLICIT ? 0 : 1;
        return scope;
    }

    private static Scope sessionOnly(Scope scope) {
        if (scope == Scope.GLOBAL) {
            throw ErrorCode.PRIVILEGE_NEEDED.exception("SUPER");
        }
        return scope;
    }

    private Characteristics characteristics() {
        Isolation isolation = null;
        Boolean readOnly = null;
        do {
            if (isolation == null && accept("ISOLATION", "LEVEL")) {
                isolation = isolation();
            } else {
                readOnly = accessMode(readOnly);
            }
        } while (accept(","));
        return new Characteristics(isolation, readOnly);
    }

    private Isolation isolation() {
        for (Isolation level : Isolation.values()) {
            if (accept(level.keywords().split(" ", -1))) {
                return level;
            }
        }
        throw tokens.syntaxError(at);
    }

    private Assignment assignment() {
        int start = at;
        if (accept("NAMES") || accept("CHARSET") || accept("CHARACTER", "SET") || accept("CHAR", "SET")) {
            nameOrString();
            if (accept("COLLATE")) {
                nameOrString();
            }
            return new Assignment.Names(start, at);
        }
        if (tokens.kind(at) == TokenKind.USER_VARIABLE) {
            at++;
            return new Assignment.OfUserVariable(tokens.name(start), valueStart(), valueEnd());
        }
        SystemVariable variable;
        if (tokens.kind(at) == TokenKind.SYSTEM_VARIABLE) {
            variable = SystemVariable.at(tokens, at++);
            sessionOnly(variable.scope());
        } else {
            scope();
            variable = new SystemVariable(Scope.SESSION, name().toLowerCase(Locale.ROOT));
        }
        return new Assignment.OfSystemVariable(variable, valueStart(), valueEnd());
    }

    private int valueStart() {
        if ((!accept("=") && !accept(":=")) || at == tokens.count() || tokens.is(at, ",")) {
            throw tokens.syntaxError(at);
        }
        return at;
    }

    private int valueEnd() {
        while (at < tokens.count()
                && !tokens.is(at, ",")
                && !tokens.is(at, ")")
                && (!tokens.is(at, "FOR") || tokens.is(at - 1, "VALUE"))) {
            at = (tokens.is(at, "(") ? tokens.closing(at) : at) + 1;
        }
        return at;
    }

    private Control kill() {
        boolean queryOnly = !accept("CONNECTION") && accept("QUERY");
        refuseIf(KILL_OPTIONS.contains(tokens.word(at)) && !tokens.is(at + 1, "("), "KILL " + tokens.word(at));
        int from = at;
        if (valueEnd() == from) {
            throw tokens.syntaxError(at);
        }
        return new Control.Kill(new Span(from, at), queryOnly);
    }

    private @Nullable Control show() {
        boolean count = accept("COUNT", "(", "*", ")");
        boolean errorsOnly = accept("ERRORS");
        if (!errorsOnly && !accept("WARNINGS")) {
            return null;
        }
        if (count) {
            return new Control.CountConditions(errorsOnly);
        }
        if (!accept("LIMIT")) {
            return new Control.ShowConditions(errorsOnly, 0, Long.MAX_VALUE);
        }
        long first = number();
        return accept(",")
                ? new Control.ShowConditions(errorsOnly, first, number())
                : new Control.ShowConditions(errorsOnly, accept("OFFSET") ? number() : 0, first);
    }

    private long number() {
        if (tokens.kind(at) != TokenKind.INTEGER) {
            throw tokens.syntaxError(at);
        }
        String digits = tokens.name(at++);
        return digits.length() > MAX_LONG_DIGITS ? Long.MAX_VALUE : Long.parseLong(digits);
    }

    private String name() {
        if (!tokens.kind(at).isName()) {
            throw tokens.syntaxError(at);
        }
        return tokens.name(at++);
    }

    private void nameOrString() {
        if (tokens.kind(at) == TokenKind.STRING) {
            at++;
        } else {
            name();
        }
    }

    /** Consumes the words only if all of them come next. */
    private boolean accept(String... words) {
        for (int i = 0; i < words.length; i++) {
            if (!tokens.is(at + i, words[i])) {
                return false;
            }
        }
        at += words.length;
        return true;
    }

    private static void refuseIf(boolean found, String what) {
        if (found) {
            throw ErrorCode.UNSUPPORTED.exception(what);
        }
    }
}
