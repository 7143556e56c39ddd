package io.shardline.routing.model;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.placement.Literal;
import io.shardline.routing.plan.Functions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.IntPredicate;

/** Small pieces of MySQL's grammar that can be read from tokens alone. */
public final class Syntax {
    /** Functions whose type is an integer for an average, and DECIMAL for the equal but wider quotient of two sums. */
    public static final Set<String> TO_INTEGER = Set.of("CEIL", "CEILING", "FLOOR");

    private static final Set<String> SELECT_OPTIONS = Functions.words("""
            ALL DISTINCT DISTINCTROW HIGH_PRIORITY STRAIGHT_JOIN SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT
            SQL_CACHE SQL_NO_CACHE SQL_CALC_FOUND_ROWS""");

    private Syntax() {}

    /** The token in upper case if the server could take it for a keyword, its text if it is a symbol, or else "". */
    public static String keyword(Tokens tokens, int i) {
        if (tokens.kind(i) == TokenKind.SYMBOL) {
            return tokens.source(i, i + 1);
        }
        if (tokens.kind(i) != TokenKind.WORD || joinedByDot(tokens, i) || followsDot(tokens, i)) {
            return "";
        }
        return tokens.word(i);
    }

    // The server reads even a reserved word as a name when a dot touches both it and a word that follows.
    private static boolean joinedByDot(Tokens tokens, int i) {
        return followsDot(tokens, i + 2) && tokens.end(i) == tokens.start(i + 1);
    }

    private static boolean followsDot(Tokens tokens, int i) {
        return tokens.kind(i) == TokenKind.WORD && tokens.is(i - 1, ".") && tokens.end(i - 1) == tokens.start(i);
    }

    /** What is equal for all spellings of a common table's name. Upper case would join names that a server tells apart. */
    public static String commonTableKey(Tokens tokens, String name) {
        return tokens.dialect().version().mariaDb() ? name.toLowerCase(Locale.ROOT) : name;
    }

    public static boolean isName(Tokens tokens, int i) {
        return tokens.kind(i).isName();
    }

    /** The end of {@code a}, {@code a.b}, {@code a.b.c} or {@code a.*} that starts at a name. */
    public static int endOfName(Tokens tokens, int from) {
        int end = from + 1;
        while (tokens.is(end, ".") && (isName(tokens, end + 1) || tokens.is(end + 1, "*"))) {
            end += 2;
        }
        return end;
    }

    /** The token after the parenthesis that closes {@code open}. */
    public static int afterGroup(Tokens tokens, int open) {
        if (!tokens.is(open, "(")) {
            throw tokens.syntaxError(open);
        }
        return tokens.closing(open) + 1;
    }

    /** The tokens between a parenthesis and its partner. */
    public static Span inside(Tokens tokens, int open) {
        return new Span(open + 1, afterGroup(tokens, open) - 1);
    }

    /** The first token of the span that matches and is outside parentheses, or else the span's end. */
    public static int find(Tokens tokens, Span span, IntPredicate matches) {
        int i = span.from();
        while (i < span.to() && !matches.test(i)) {
            i = tokens.is(i, "(") ? afterGroup(tokens, i) : i + 1;
        }
        return Math.min(i, span.to());
    }

    /** The parts of a span between its commas; none if it is empty. */
    public static List<Span> split(Tokens tokens, Span span) {
        List<Span> parts = new ArrayList<>();
        for (int from = span.from(); !span.isEmpty() && from <= span.to(); ) {
            int comma = find(tokens, new Span(from, span.to()), i -> tokens.is(i, ","));
            parts.add(new Span(from, comma));
            from = comma + 1;
        }
        return parts;
    }

    /** The first token, from one on, that is not DISTINCT or another option of SELECT. */
    public static int afterSelectOptions(Tokens tokens, int from) {
        int i = from;
        while (isSelectOption(tokens, i)) {
            i++;
        }
        return i;
    }

    static boolean isSelectOption(Tokens tokens, int i) {
        return SELECT_OPTIONS.contains(keyword(tokens, i));
    }

    /** Whether FOR UPDATE, FOR SHARE or LOCK IN SHARE MODE starts at a token. */
    public static boolean startsLocking(Tokens tokens, int i) {
        return (tokens.is(i, "FOR") && (tokens.is(i + 1, "UPDATE") || tokens.is(i + 1, "SHARE")))
                || (tokens.is(i, "LOCK")
                        && tokens.is(i + 1, "IN")
                        && tokens.is(i + 2, "SHARE")
                        && tokens.is(i + 3, "MODE"));
    }

    /** The names of the columns that a call of JSON_TABLE defines, in order. */
    public static List<String> jsonTableColumns(Tokens tokens, Span call) {
        Span arguments = inside(tokens, call.from() + 1);
        int start = find(tokens, arguments, i -> tokens.is(i, "COLUMNS") && tokens.is(i + 1, "("));
        List<String> names = new ArrayList<>();
        Deque<Boolean> listsColumns = new ArrayDeque<>();
        for (int i = start + 1; i < arguments.to(); i++) {
            if (tokens.is(i, "(")) {
                listsColumns.push(tokens.is(i - 1, "COLUMNS"));
            } else if (tokens.is(i, ")")) {
                listsColumns.pop();
            }
            boolean nested = tokens.is(i + 1, "NESTED")
                    && (tokens.is(i + 2, "PATH") || tokens.kind(i + 2).isLiteral());
            if ((tokens.is(i, "(") || tokens.is(i, ",")) && Boolean.TRUE.equals(listsColumns.peek()) && !nested) {
                names.add(tokens.name(i + 1));
            }
        }
        return names;
    }

    /** The column names listed in the parentheses that open at a token; none if no parenthesis is there. */
    static List<String> names(Tokens tokens, int open) {
        if (!tokens.is(open, "(")) {
            return List.of();
        }
        List<String> names = new ArrayList<>();
        for (Span part : split(tokens, inside(tokens, open))) {
            if (!isName(tokens, part.from()) || endOfName(tokens, part.from()) != part.to()) {
                throw tokens.syntaxError(part.from());
            }
            names.add(tokens.name(part.to() - 1));
        }
        return names;
    }

    /**
     * If the token opens an IN list of constants, or of rows of constants, the token after the list; otherwise -1. The
     * length of such a list is not part of a statement's shape.
     */
    public static int afterConstantList(Tokens tokens, int open) {
        return tokens.is(open - 1, "IN") ? afterConstants(tokens, open, true) : -1;
    }

    /** If the token opens a row of constants, the token after the row; otherwise -1. */
    public static int afterConstantRow(Tokens tokens, int open) {
        return afterConstants(tokens, open, false);
    }

    private static int afterConstants(Tokens tokens, int open, boolean rowsAllowed) {
        if (!tokens.is(open, "(")) {
            return -1;
        }
        int i = open;
        do {
            int start = i + 1;
            i = rowsAllowed && tokens.is(start, "(")
                    ? afterConstants(tokens, start, false)
                    : Literal.end(tokens, start);
            if (i <= start) {
                return -1;
            }
        } while (tokens.is(i, ","));
        return tokens.is(i, ")") ? i + 1 : -1;
    }
}
