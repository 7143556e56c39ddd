package io.shardline.routing.plan;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.Lexer;
import io.shardline.routing.lex.SessionReference;
import io.shardline.routing.lex.SettableVariables;
import io.shardline.routing.lex.SystemVariable;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.schema.ColumnSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the functions in a statement do, told from its tokens. */
public final class Functions {
    private static final Set<String> COMMON = load("functions-common.txt");
    private static final Set<String> MARIADB = load("functions-mariadb.txt");
    private static final Set<String> MYSQL = load("functions-mysql.txt");

    /** Words that a parenthesis may follow without making a call. */
    private static final Set<String> SYNTAX = words("""
            AGAINST ALL AND ANY AS BETWEEN BINARY BOTH BY CASE COLUMNS DATETIME DEC DECIMAL DISTINCT DISTINCTROW DIV DO
            DOUBLE ELSE ESCAPE EXCEPT EXISTS FLOAT FOR FROM GROUP HAVING IN INDEX INT INTEGER INTERSECT JOIN KEY LEADING
            LIKE NCHAR NOT OF ON OR OVER PARTITION REGEXP RLIKE SELECT SOME STRAIGHT_JOIN THEN TRAILING UNION UPDATE
            USING VARCHAR WHEN WHERE XOR""");

    private static final Set<String> AGGREGATES = words("""
            AVG BIT_AND BIT_OR BIT_XOR COUNT GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG MAX MIN ST_COLLECT STD STDDEV
            STDDEV_POP STDDEV_SAMP SUM VAR_POP VAR_SAMP VARIANCE""");

    private static final Set<String> VOLATILE =
            words("ENCRYPT RAND RANDOM_BYTES ROWNUM SYS_GUID SYSDATE UUID UUID_SHORT");

    private static final Set<String> CLOCK_CALLS = words("CURDATE CURTIME NOW UNIX_TIMESTAMP");

    private static final Set<String> CLOCK_WORDS = words(
            "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP UTC_DATE UTC_TIME UTC_TIMESTAMP");

    /** These keep state on a pooled connection, or reach the server's files. */
    private static final Set<String> UNSAFE = words("BINLOG_GTID_POS LASTVAL LOAD_FILE");

    private static final Set<String> NAMED_LOCKS =
            words("GET_LOCK IS_FREE_LOCK IS_USED_LOCK RELEASE_ALL_LOCKS RELEASE_LOCK");

    private static final Pattern MARKS = Pattern.compile("\\p{M}");

    private Functions() {}

    public static boolean isAggregate(String upperCaseName) {
        return AGGREGATES.contains(upperCaseName);
    }

    /** Whether the token starts something whose value can differ between two servers given the same timestamp. */
    public static boolean isVolatile(Tokens tokens, int i) {
        if (tokens.kind(i) == TokenKind.SYSTEM_VARIABLE) {
            SystemVariable variable = SystemVariable.at(tokens, i);
            return SessionReference.variable(variable) == null
                    && (variable.scope() == SystemVariable.Scope.GLOBAL
                            || !SettableVariables.followsTheClient(variable.name()));
        }
        return isCall(tokens, i) && VOLATILE.contains(upperCase(tokens, i));
    }

    /** Whether a column's default is {@linkplain #isVolatile volatile}. */
    public static boolean hasVolatileDefault(ColumnSchema column, Dialect session) {
        String text = column.defaultValue();
        if (text == null) {
            return false;
        }
        // The catalog spells defaults the same under every sql_mode.
        Tokens tokens = Lexer.lex(text, new Dialect(CharacterSet.UTF8MB4, Set.of(), session.version()));
        return IntStream.range(0, tokens.count()).anyMatch(i -> isVolatile(tokens, i));
    }

    /** Whether the token starts a reading of the statement's timestamp. */
    public static boolean isClock(Tokens tokens, int i) {
        if (!tokens.kind(i).isName()) {
            return false;
        }
        String name = upperCase(tokens, i);
        return CLOCK_WORDS.contains(name) || (CLOCK_CALLS.contains(name) && tokens.is(i + 1, "("));
    }

    /**
     * Whether the token, which stands in an expression, names a function that the server does not have built in, or
     * takes a value from a sequence. Both lie in a schema, and may write.
     */
    public static boolean isStoredFunction(Tokens tokens, int i) {
        if (!isCall(tokens, i)) {
            return sequenceNameAt(tokens, i) >= 0;
        }
        if (tokens.is(i - 1, ".")) {
            return true;
        }
        String name = upperCase(tokens, i);
        return !isBuiltIn(name, tokens.dialect()) && !(tokens.kind(i) == TokenKind.WORD && SYNTAX.contains(name));
    }

    private static boolean isBuiltIn(String upperCaseName, Dialect dialect) {
        return COMMON.contains(upperCaseName)
                || (dialect.version().mariaDb() ? MARIADB : MYSQL).contains(upperCaseName);
    }

    /** Whether a call of a stored function of this name could pass for something else. */
    public static boolean isReservedName(String name, Dialect dialect) {
        return isBuiltIn(folded(name), dialect) || SYNTAX.contains(folded(name));
    }

    /** A server looks a function up by a collation that ignores accents and trailing spaces. */
    private static String folded(String name) {
        return MARKS.matcher(Normalizer.normalize(name.replace('ß', 's'), Normalizer.Form.NFD))
                .replaceAll("")
                .stripTrailing()
                .toUpperCase(Locale.ROOT);
    }

    /** Where the sequence's name is, if NEXT VALUE FOR, NEXTVAL or SETVAL starts at a token; otherwise -1. */
    public static int sequenceNameAt(Tokens tokens, int i) {
        if (!tokens.dialect().version().mariaDb() || tokens.is(i - 1, ".")) {
            return -1;
        }
        if (tokens.is(i + 1, "(")) {
            return tokens.is(i, "NEXTVAL") || tokens.is(i, "SETVAL") ? i + 2 : -1;
        }
        return tokens.is(i, "NEXT") && tokens.is(i + 1, "VALUE") && tokens.is(i + 2, "FOR") ? i + 3 : -1;
    }

    /** The name, in upper case, of the named-lock function that a token calls; null if it calls none. */
    public static @Nullable String namedLockCall(Tokens tokens, int i) {
        String name = isCall(tokens, i) && !tokens.is(i - 1, ".") ? upperCase(tokens, i) : "";
        return NAMED_LOCKS.contains(name) ? name : null;
    }

    /** Refuses what would leak through a pooled connection or touch a server's files. */
    public static void refuseUnsafe(Tokens tokens) {
        for (int i = 0; i < tokens.count(); i++) {
            refuseUnsafe(tokens, i);
        }
    }

    /** The same check, for what starts at one token. */
    public static void refuseUnsafe(Tokens tokens, int i) {
        int sequence = sequenceNameAt(tokens, i);
        if (sequence >= 0 && (tokens.is(sequence + 1, ".") || definesOrShows(tokens))) {
            throw ErrorCode.UNSUPPORTED.exception("a sequence in a definition, or named with its database here");
        }
        if (isCall(tokens, i)) {
            String name = upperCase(tokens, i);
            if (tokens.is(i - 1, ".") && tokens.is(i - 3, ".")) {
                throw tokens.syntaxError(i - 1);
            }
            if (!isBuiltIn(name, tokens.dialect())
                    && isBuiltIn(folded(name), tokens.dialect())
                    && !tokens.is(i - 1, ".")) {
                throw ErrorCode.UNSUPPORTED.exception("this spelling of " + folded(name) + "()");
            }
            if (UNSAFE.contains(name)) {
                throw ErrorCode.UNSUPPORTED.exception(name + "()");
            }
            boolean query = tokens.is(0, "SELECT") || tokens.is(0, "DO") || tokens.is(0, "WITH") || tokens.is(0, "(");
            if (NAMED_LOCKS.contains(name) && !query) {
                throw ErrorCode.UNSUPPORTED.exception(name + "() outside SELECT, DO and SET");
            }

            if (definesOrShows(tokens) && SessionReference.setsLastInsertId(tokens, i)) {
                throw ErrorCode.UNSUPPORTED.exception("LAST_INSERT_ID() with an argument in " + tokens.word(0));
            }
        } else if (tokens.is(i, "INTO") && (tokens.is(i + 1, "OUTFILE") || tokens.is(i + 1, "DUMPFILE"))) {
            throw ErrorCode.UNSUPPORTED.exception("INTO " + upperCase(tokens, i + 1));
        } else if (tokens.is(i, "PREVIOUS") && tokens.is(i + 1, "VALUE") && tokens.is(i + 2, "FOR")) {
            throw ErrorCode.UNSUPPORTED.exception("PREVIOUS VALUE FOR");
        }
    }

    private static boolean definesOrShows(Tokens tokens) {
        return tokens.is(0, "CREATE") || tokens.is(0, "ALTER") || tokens.is(0, "SHOW");
    }

    // A built-in function answers to its name in backticks too.
    private static boolean isCall(Tokens tokens, int i) {
        return tokens.kind(i).isName() && tokens.is(i + 1, "(") && !(tokens.is(i - 1, "{") && tokens.is(i, "OJ"));
    }

    private static String upperCase(Tokens tokens, int i) {
        return Ascii.toUpperCase(tokens.name(i));
    }

    private static Set<String> load(String resource) {
        try {
            return words(Resources.toString(Resources.getResource(Functions.class, resource), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The words of a text, as a set. */
    public static Set<String> words(String text) {
        return Set.copyOf(
                Splitter.on(CharMatcher.whitespace()).omitEmptyStrings().splitToList(text));
    }
}
