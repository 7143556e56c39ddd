package io.shardline.routing.model;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;

/** Reads the clauses that hold no expressions, and which JSqlParser therefore need not see. */
public final class Clauses {
    private Clauses() {}

    /** The token after a clause that canonical text leaves out; {@code i} itself if none starts at this keyword. */
    static int afterOmitted(Tokens tokens, String keyword, int i) {
        return switch (keyword) {
            case "USE", "FORCE", "IGNORE", "PARTITION" -> afterList(tokens, i);
            case "INTO" -> afterInto(tokens, i);
            case "WINDOW" -> afterWindows(tokens, i);
            case "FOR", "LOCK" -> {
                if (tokens.is(i + 1, "SYSTEM_TIME") || tokens.is(i + 1, "PORTION")) {
                    throw ErrorCode.UNREADABLE_STATEMENT.exception("it has FOR " + Syntax.keyword(tokens, i + 1));
                }
                if (!Syntax.startsLocking(tokens, i)) {
                    throw tokens.syntaxError(i);
                }
                yield afterLocking(tokens, i);
            }
            case "PROCEDURE", "TABLE" -> throw ErrorCode.UNREADABLE_STATEMENT.exception("it has " + keyword);
            default -> i;
        };
    }

    /** The token after the rows of VALUES as a table. */
    static int afterValues(Tokens tokens, int values) {
        int end = values;
        do {
            end = Syntax.afterConstantRow(tokens, tokens.is(end + 1, "ROW") ? end + 2 : end + 1);
        } while (end > 0 && tokens.is(end, ","));
        if (end < 0) {
            throw ErrorCode.UNREADABLE_STATEMENT.exception("it has VALUES of more than constants as a table");
        }
        return end;
    }

    static boolean startsLimit(Tokens tokens, int i) {
        return switch (Syntax.keyword(tokens, i)) {
            case "LIMIT" -> true;
            case "OFFSET" -> isCount(tokens, i + 1);
            case "FETCH" -> tokens.is(i + 1, "FIRST") || tokens.is(i + 1, "NEXT");
            default -> false;
        };
    }

    static Limit limit(Tokens tokens, int from) {
        int offset = Limit.ABSENT;
        int count = Limit.ABSENT;
        boolean plain = true;
        int i = from;
        if (tokens.is(i, "LIMIT")) {
            i++;
            if (!tokens.is(i, "ROWS")) {
                count = requireCount(tokens, i++);
                if (tokens.is(i, ",")) {
                    offset = count;
                    count = requireCount(tokens, i + 1);
                    i += 2;
                } else if (tokens.is(i, "OFFSET")) {
                    offset = requireCount(tokens, i + 1);
                    i += 2;
                }
            }
            if (tokens.is(i, "ROWS") && tokens.is(i + 1, "EXAMINED")) {
                plain = false;
                i = requireCount(tokens, i + 2) + 1;
            }
        } else {
            if (tokens.is(i, "OFFSET")) {
                offset = i + 1;
                i = afterRows(tokens, i + 2);
            }
            if (tokens.is(i, "FETCH")) {
                i += 2;
                count = isCount(tokens, i) ? i++ : Limit.ABSENT;
                i = afterRows(tokens, i);
                plain = tokens.is(i, "ONLY");
                i += plain ? 1 : 2;
            }
        }
        return new Limit(new Span(from, i), offset, count, plain && count != Limit.ABSENT);
    }

    private static int afterRows(Tokens tokens, int i) {
        if (!tokens.is(i, "ROW") && !tokens.is(i, "ROWS")) {
            throw tokens.syntaxError(i);
        }
        return i + 1;
    }

    private static boolean isCount(Tokens tokens, int i) {
        return tokens.kind(i) == TokenKind.INTEGER || tokens.kind(i) == TokenKind.PARAMETER;
    }

    private static int requireCount(Tokens tokens, int i) {
        if (!isCount(tokens, i)) {
            throw tokens.syntaxError(i);
        }
        return i;
    }

    /** The end of any locking clauses that start at a token. */
    public static int afterLocking(Tokens tokens, int from) {
        int i = from;
        while (Syntax.startsLocking(tokens, i)) {
            i += tokens.is(i, "LOCK") ? 4 : 2;
            if (tokens.is(i, "OF")) {
                do {
                    i = Syntax.endOfName(tokens, i + 1);
                } while (tokens.is(i, ","));
            }
            if (tokens.is(i, "NOWAIT")) {
                i++;
            } else if (tokens.is(i, "SKIP") || tokens.is(i, "WAIT")) {
                i += 2;
            }
        }
        return i;
    }

    /** The end of any WINDOW clause that starts at a token. MariaDB does not reserve the word. */
    static int afterWindows(Tokens tokens, int from) {
        int i = from;
        while (tokens.is(i, i == from ? "WINDOW" : ",") && tokens.is(i + 2, "AS") && tokens.is(i + 3, "(")) {
            i = Syntax.afterGroup(tokens, i + 3);
        }
        return i;
    }

    /** The end of {@code INTO @a, @b}. */
    static int afterInto(Tokens tokens, int from) {
        int i = from;
        do {
            if (tokens.kind(i + 1) != TokenKind.USER_VARIABLE) {
                throw tokens.syntaxError(i + 1);
            }
            i += 2;
        } while (tokens.is(i, ","));
        return i;
    }

    /** The end of any index hints that start at a token. */
    static int afterIndexHints(Tokens tokens, int from) {
        int i = from;
        while ((tokens.is(i, "USE") || tokens.is(i, "FORCE") || tokens.is(i, "IGNORE"))
                && (tokens.is(i + 1, "INDEX") || tokens.is(i + 1, "KEY"))) {
            i = afterList(tokens, i);
        }
        return i;
    }

    /** The end of an index hint or a PARTITION list, each of which ends with a list in parentheses. */
    static int afterList(Tokens tokens, int from) {
        int open = from + 1;
        if (tokens.is(open, "INDEX") || tokens.is(open, "KEY")) {
            open++;
        }
        if (tokens.is(open, "FOR")) {
            open += tokens.is(open + 1, "JOIN") ? 2 : 3;
        }
        return Syntax.afterGroup(tokens, open);
    }
}
