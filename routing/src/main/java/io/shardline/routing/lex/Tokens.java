package io.shardline.routing.lex;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One statement, without its semicolon, as ranges of the client's bytes. An index out of range has kind END. */
public final class Tokens {
    private static final TokenKind[] KINDS = TokenKind.values();
    /** Room for LIMIT with its numbers, and a locking clause. */
    private static final int TOKENS_AFTER_LIMIT = 10;

    private static final int ERROR_CONTEXT_BYTES = 80;
    /** It starts only where a word does, or a long word would take quadratic time. */
    private static final Pattern HINT = Pattern.compile("(?<![\\w-])([\\w-]++)\\s*+=\\s*+([\\w-]+)");

    /** What a statement's expressions assign. */
    private record Writes(boolean variables, boolean lastInsertId) {}

    private final byte[] text;
    private final Dialect dialect;
    private final byte[] kinds;
    private final int[] bounds;
    private final int count;
    private final int next;
    private final boolean hasComments;
    private final @Nullable String hints;

    /** Found at first use, by any thread. */
    private @Nullable Writes writes;

    Tokens(byte[] text, Dialect dialect, byte[] kinds, int[] bounds, int count, int next, Comments comments) {
        this(text, dialect, kinds, bounds, count, next, comments.sawAny(), comments.hints());
    }

    private Tokens(
            byte[] text,
            Dialect dialect,
            byte[] kinds,
            int[] bounds,
            int count,
            int next,
            boolean hasComments,
            @Nullable String hints) {
        this.text = text;
        this.dialect = dialect;
        this.kinds = kinds;
        this.bounds = bounds;
        this.count = count;
        this.next = next;
        this.hasComments = hasComments;
        this.hints = hints;
    }

    /** Some of the tokens, as a statement of their own. */
    public Tokens slice(int from, int to) {
        return new Tokens(
                text,
                dialect,
                Arrays.copyOfRange(kinds, from, to),
                Arrays.copyOfRange(bounds, 2 * from, 2 * to),
                to - from,
                -1,
                hasComments,
                hints);
    }

    /** The whole command, which may hold other statements too. Not to be changed. */
    public byte[] text() {
        return text;
    }

    public Dialect dialect() {
        return dialect;
    }

    public int count() {
        return count;
    }

    public TokenKind kind(int index) {
        return index >= 0 && index < count ? KINDS[kinds[index]] : TokenKind.END;
    }

    /** The offset of a token's first byte; past the last token, the end of the statement. */
    public int start(int index) {
        return index < count ? bounds[2 * index] : end(index);
    }

    public int end(int index) {
        return count == 0 ? 0 : bounds[2 * Math.min(index, count - 1) + 1];
    }

    /** The offset of the command's next statement, or -1 if this one is the last. */
    public int nextStatement() {
        return next;
    }

    /** Fails if anything but comments follows the statement. */
    public void requireLast() {
        if (next >= 0) {
            Tokens rest = Lexer.lex(text, next, dialect);
            if (rest.count > 0 || rest.next >= 0) {
                throw rest.syntaxError(0);
            }
        }
    }

    /** Whether a token is this unquoted word, given in upper case, or this symbol. */
    public boolean is(int index, String expected) {
        TokenKind kind = kind(index);
        if (kind != TokenKind.WORD && kind != TokenKind.SYMBOL) {
            return false;
        }
        int start = bounds[2 * index];
        if (bounds[2 * index + 1] - start != expected.length()) {
            return false;
        }
        for (int i = 0; i < expected.length(); i++) {
            int found = text[start + i];
            if ((found >= 'a' && found <= 'z' ? found - ('a' - 'A') : found) != expected.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** What a word, quoted name, string or user variable spells, without quotes and without the {@code @}. */
    public String name(int index) {
        TokenKind kind = kind(index);
        if (kind == TokenKind.END) {
            return "";
        }
        int start = start(index) + (kind == TokenKind.USER_VARIABLE ? 1 : 0);
        int end = end(index);
        if (start < end && Lexer.isQuote(text[start])) {
            boolean string = text[start] == '\'' || (text[start] == '"' && !dialect.has(SqlMode.ANSI_QUOTES));
            return new String(
                    Unquoting.quoted(text, start, end, string, dialect),
                    dialect.charset().java());
        }
        return decode(start, end);
    }

    /** An unquoted word in upper case; empty for any other token. */
    public String word(int index) {
        // Unicode would make keywords of other words: the upper case of a dotless i is I.
        return kind(index) == TokenKind.WORD ? Ascii.toUpperCase(name(index)) : "";
    }

    /** The bytes that a STRING, HEX or BITS token stands for. */
    public byte[] stringValue(int index) {
        return switch (kind(index)) {
            case STRING -> Unquoting.quoted(text, start(index), end(index), true, dialect);
            case HEX -> Unquoting.digits(text, start(index), end(index), 4);
            case BITS -> Unquoting.digits(text, start(index), end(index), 1);
            default -> throw new IllegalArgumentException("Not a string: " + kind(index));
        };
    }

    /** The text from token {@code from} up to, and without, token {@code to}. */
    public String source(int from, int to) {
        return from >= Math.min(to, count) ? "" : decode(start(from), end(to - 1));
    }

    /** The index of the parenthesis that closes the one at {@code open}. */
    public int closing(int open) {
        int depth = 0;
        for (int index = open; index < count; index++) {
            // Only a symbol can start with a parenthesis.
            byte first = text[bounds[2 * index]];
            if (first == '(') {
                depth++;
            } else if (first == ')' && --depth == 0) {
                return index;
            }
        }
        throw syntaxError(count);
    }

    /** Whether one of the last few tokens is the word LIMIT. */
    public boolean endsWithLimit() {
        for (int i = count - 2; i >= Math.max(0, count - TOKENS_AFTER_LIMIT); i--) {
            if (is(i, "LIMIT")) {
                return true;
            }
        }
        return false;
    }

    /** The offset of a LIMIT at the statement's end, outside any parentheses; 0 if there is none. */
    public long finalOffset() {
        for (int i = count - 4; i >= Math.max(0, count - TOKENS_AFTER_LIMIT); i--) {
            if (is(i, "LIMIT")
                    && (is(i + 2, ",") || is(i + 2, "OFFSET"))
                    && source(i, count).indexOf(')') < 0) {
                Long offset = Longs.tryParse(name(is(i + 2, ",") ? i + 1 : i + 3));
                return offset == null ? Integer.MAX_VALUE : offset;
            }
        }
        return 0;
    }

    /** Whether the statement has {@code :=}. */
    boolean assignsVariables() {
        return writes().variables();
    }

    /** Whether the statement has LAST_INSERT_ID() with an argument. */
    boolean assignsLastInsertId() {
        return writes().lastInsertId();
    }

    private Writes writes() {
        Writes found = writes;
        if (found == null) {
            found = new Writes(
                    IntStream.range(0, count).anyMatch(i -> is(i, ":=")),
                    IntStream.range(0, count).anyMatch(i -> SessionReference.setsLastInsertId(this, i)));
            writes = found;
        }
        return found;
    }

    public boolean hasComments() {
        return hasComments;
    }

    /** Whether the text certainly has the same tokens, values and operators under other settings. */
    public boolean readsAlikeIn(Dialect other) {
        boolean escapes = dialect.has(SqlMode.NO_BACKSLASH_ESCAPES) != other.has(SqlMode.NO_BACKSLASH_ESCAPES);
        boolean quotes = dialect.has(SqlMode.ANSI_QUOTES) != other.has(SqlMode.ANSI_QUOTES);
        boolean pipes = dialect.has(SqlMode.PIPES_AS_CONCAT) != other.has(SqlMode.PIPES_AS_CONCAT);
        boolean encoding = !dialect.charset().java().equals(other.charset().java());
        for (byte next : text) {
            if ((escapes && next == '\\')
                    || (quotes && next == '"')
                    || (pipes && next == '|')
                    || (encoding && next < 0)) {
                return false;
            }
        }
        return dialect.has(SqlMode.HIGH_NOT_PRECEDENCE) == other.has(SqlMode.HIGH_NOT_PRECEDENCE);
    }

    /** Whether the statement has a comment that starts with {@code shardline:}. */
    public boolean hasHints() {
        return hints != null;
    }

    /** The value, in lower case, that a {@code shardline: name=value} comment gives. */
    public @Nullable String hint(String name) {
        if (hints != null) {
            for (Matcher pair = HINT.matcher(hints); pair.find(); ) {
                if (pair.group(1).equalsIgnoreCase(name)) {
                    return pair.group(2).toLowerCase(Locale.ROOT);
                }
            }
        }
        return null;
    }

    public SqlException syntaxError(int index) {
        return syntaxError(text, start(index), end(count), dialect);
    }

    static SqlException syntaxError(byte[] text, int at, int end, Dialect dialect) {
        return ErrorCode.SYNTAX.exception(new String(
                text,
                at,
                Math.min(end - at, ERROR_CONTEXT_BYTES),
                dialect.charset().java()));
    }

    private String decode(int start, int end) {
        return new String(text, start, end - start, dialect.charset().java());
    }
}
