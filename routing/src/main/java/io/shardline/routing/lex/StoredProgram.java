package io.shardline.routing.lex;

import java.util.Set;

/**
 * The outline of CREATE PROCEDURE, FUNCTION, TRIGGER or EVENT, whose body may hold semicolons. It is read in parts,
 * each of which runs from the start of a statement to the next semicolon.
 */
public final class StoredProgram {
    private static final Set<String> KINDS = Set.of("PROCEDURE", "FUNCTION", "TRIGGER", "EVENT");
    private static final Set<String> CHARACTERISTICS =
            Set.of("LANGUAGE SQL NOT DETERMINISTIC CONTAINS NO READS MODIFIES DATA SECURITY DEFINER INVOKER COMMENT"
                    .split(" "));

    /** A function's body holds a RETURN, so it is one or a compound statement. */
    private static final Set<String> FUNCTION_BODIES =
            Set.of("RETURN", "BEGIN", "IF", "CASE", "LOOP", "REPEAT", "WHILE", "FOR");

    private static final Set<String> BEFORE_VALUES = Set.of(
            "AND",
            "BETWEEN",
            "BINARY",
            "CASE",
            "DIV",
            "ELSE",
            "ELSEIF",
            "FOR",
            "IF",
            "IN",
            "INTERVAL",
            "LIKE",
            "MOD",
            "NOT",
            "OR",
            "REGEXP",
            "RLIKE",
            "THEN",
            "WHEN",
            "WHILE",
            "XOR");

    /**
     * One part of a body.
     *
     * @param opened the blocks that it opens, less those that it closes
     * @param statement where its simple statement starts, after labels, block openers and their conditions
     */
    public record Part(int opened, int statement) {}

    private int depth;
    private int next;

    /** Whether the semicolon after these tokens lies inside a body. Call it at each semicolon in turn. */
    boolean continuesAfter(Tokens tokens) {
        int from = next > 0 ? next : bodyStart(tokens);
        if (from < 0) {
            return false;
        }
        depth += part(tokens, from, tokens.count()).opened();
        next = tokens.count() + 1;
        return depth > 0;
    }

    /** The token that says what a CREATE or ALTER makes: the one after OR REPLACE, ALGORITHM, DEFINER and the like. */
    public static int kindAt(Tokens tokens) {
        int at = tokens.is(1, "OR") ? 3 : 1;
        at += tokens.is(at, "ALGORITHM") ? 3 : 0;
        at = afterDefiner(tokens, at);
        at += tokens.is(at, "SQL") ? 3 : 0;
        return at + (tokens.is(at, "AGGREGATE") ? 1 : 0);
    }

    /** The token after the DEFINER clause that starts here, if one does. */
    public static int afterDefiner(Tokens tokens, int at) {
        if (!tokens.is(at, "DEFINER") || !tokens.is(at + 1, "=")) {
            return at;
        }
        return at + (tokens.is(at + 3, "(") ? 5 : tokens.kind(at + 3) == TokenKind.USER_VARIABLE ? 4 : 3);
    }

    /** The first token of the body; -1 if the statement creates no stored program. */
    public static int bodyStart(Tokens tokens) {
        int kind = tokens.is(0, "CREATE") ? kindAt(tokens) : -1;
        if (!KINDS.contains(tokens.word(kind))) {
            return -1;
        }
        int end = tokens.count();
        if (tokens.is(kind, "EVENT")) {
            return find(tokens, kind, end, "DO") + 1;
        }
        if (tokens.is(kind, "TRIGGER")) {
            int row = find(tokens, kind, end, "EACH") + 2;
            return tokens.is(row, "FOLLOWS") || tokens.is(row, "PRECEDES") ? row + 2 : row;
        }
        int open = find(tokens, kind, end, "(");
        int at = open < end ? tokens.closing(open) + 1 : end;
        boolean function = tokens.is(kind, "FUNCTION");
        while (at < end
                && !tokens.is(at + 1, ":")
                && (function
                        ? !FUNCTION_BODIES.contains(tokens.word(at))
                        : CHARACTERISTICS.contains(tokens.word(at)) || tokens.kind(at) == TokenKind.STRING)) {
            at++;
        }
        return at;
    }

    /** Reads the tokens from the start of a statement up to a semicolon. */
    public static Part part(Tokens tokens, int from, int to) {
        int opened = 0;
        int at = from;
        while (at < to) {
            if (tokens.is(at + 1, ":")) {
                at += 2;
                continue;
            }
            String word = tokens.word(at);
            switch (word) {
                case "BEGIN", "LOOP", "REPEAT" -> {
                    opened++;
                    at += tokens.is(at + 1, "NOT") ? 3 : 1;
                }
                case "IF", "CASE", "WHILE", "FOR", "ELSEIF", "WHEN" -> {
                    opened += word.equals("ELSEIF") || word.equals("WHEN") ? 0 : 1;
                    int end = endOfCondition(
                            tokens, at + 1, to, word.equals("WHILE") || word.equals("FOR") ? "DO" : "THEN");
                    if (end < 0) {
                        return new Part(opened, at);
                    }
                    at = end + 1;
                }
                case "ELSE" -> at++;
                case "END", "UNTIL" -> {
                    return new Part(opened - 1, to);
                }
                default -> {
                    if (!word.equals("DECLARE") || !tokens.is(at + 2, "HANDLER")) {
                        return new Part(opened, at);
                    }
                    at = afterConditions(tokens, at + 4);
                }
            }
        }
        return new Part(opened, to);
    }

    private static int afterConditions(Tokens tokens, int from) {
        int at = from - 1;
        do {
            at++;
            at += tokens.is(at + 1, "VALUE") ? 3 : tokens.is(at, "SQLSTATE") || tokens.is(at, "NOT") ? 2 : 1;
        } while (tokens.is(at, ","));
        return at;
    }

    /** The first such word or symbol, or else {@code to}. */
    private static int find(Tokens tokens, int from, int to, String wanted) {
        int at = from;
        while (at < to && (!tokens.is(at, wanted) || tokens.is(at - 1, "."))) {
            at++;
        }
        return Math.min(at, to);
    }

    /** The THEN or DO that ends a condition; -1 if that is not certain. DO and END are also names, where a value is due. */
    private static int endOfCondition(Tokens tokens, int from, int to, String wanted) {
        int cases = 0;
        int depth = 0;
        for (int at = from; at < to; at++) {
            depth += tokens.is(at, "(") || tokens.is(at, "{") ? 1 : tokens.is(at, ")") || tokens.is(at, "}") ? -1 : 0;
            if (depth > 0 || tokens.is(at - 1, ".")) {
                continue;
            }
            if (tokens.is(at, "DO") || tokens.is(at, "END")) {
                if (tokens.is(at - 1, "ESCAPE") || tokens.is(at - 1, "REVERSE")) {
                    return -1;
                }
                if (wantsValue(tokens, at - 1)) {
                    continue;
                }
            }
            if (cases == 0 && tokens.is(at, wanted)) {
                return at;
            }
            cases += tokens.is(at, "CASE") ? 1 : tokens.is(at, "END") && cases > 0 ? -1 : 0;
        }
        return -1;
    }

    private static boolean wantsValue(Tokens tokens, int at) {
        return tokens.kind(at) == TokenKind.SYMBOL
                ? !tokens.is(at, ")") && !tokens.is(at, "}")
                : BEFORE_VALUES.contains(tokens.word(at)) && !tokens.is(at - 1, ".");
    }
}
