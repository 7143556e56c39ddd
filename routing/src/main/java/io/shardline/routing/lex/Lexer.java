package io.shardline.routing.lex;

import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.SqlException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits a statement into tokens where the server would. Signs, introducers and adjacent strings stay separate. */
public final class Lexer {
    /** Bounds the memory of one statement's tokens, at nine bytes each, to a fifth of the heap. */
    public static final int MAX_TOKENS =
            (int) Math.min(1 << 24, Long.highestOneBit(Runtime.getRuntime().maxMemory() / 45));

    private static final int INITIAL_TOKENS = 16;
    private static final int NO_BREAK_SPACE = 0xA0;
    private static final boolean[] ASCII_WORD = new boolean[128];

    static {
        for (int c = 0; c < ASCII_WORD.length; c++) {
            ASCII_WORD[c] = Character.isLetterOrDigit(c) || c == '_' || c == '$';
        }
    }

    private final byte[] text;
    private final Dialect dialect;
    private final Comments comments;
    private byte[] kinds = new byte[INITIAL_TOKENS];
    private int[] bounds = new int[2 * INITIAL_TOKENS];
    private int count;
    private int at;
    private int lastNameEnd = -1;
    /** Where a name must follow a qualifier's dot, even one that starts with digits. */
    private int qualifiedNameStart = -1;

    private @Nullable StoredProgram program;

    private Lexer(byte[] text, int from, Dialect dialect) {
        this.text = text;
        this.dialect = dialect;
        this.comments = new Comments(text, dialect);
        this.at = from;
    }

    /** Reads the statement that starts at {@code from}. Overwrites executable comments' markers in {@code text}. */
    public static Tokens lex(byte[] text, int from, Dialect dialect) {
        return new Lexer(text, from, dialect).statement();
    }

    public static Tokens lex(String text, Dialect dialect) {
        return lex(text.getBytes(dialect.charset().java()), 0, dialect);
    }

    private Tokens statement() {
        while (at < text.length && (text[at] != ';' || isInsideProgram())) {
            int start = at;
            int first = text[start] & 0xFF;
            if (isSpace(first)) {
                at++;
            } else if (first > '/' || (at = comments.skip(start)) == start) {
                add(token(first), start);
            }
        }
        if (comments.insideExecutableComment()) {
            throw error(at);
        }
        return new Tokens(text, dialect, kinds, bounds, count, nextStatement(), comments);
    }

    /** Whether the semicolon here belongs to the body of a procedure, function or trigger. */
    private boolean isInsideProgram() {
        if (count == 0 || (text[bounds[0]] | 0x20) != 'c') {
            return false;
        }
        if (program == null) {
            program = new StoredProgram();
        }
        return program.continuesAfter(new Tokens(text, dialect, kinds, bounds, count, -1, comments));
    }

    private int nextStatement() {
        for (int rest = at; rest < text.length; rest++) {
            if (text[rest] != ';' && !isSpace(text[rest] & 0xFF)) {
                return at + 1;
            }
        }
        return -1;
    }

    private TokenKind token(int first) {
        if (isDigit(first) && at != qualifiedNameStart) {
            return numberOrWord();
        }
        if (first >= 0x80 || ASCII_WORD[first]) {
            return wordOrPrefixedLiteral(first);
        }
        if (isQuote(first)) {
            return quoted();
        }
        if (first == '@') {
            return variable();
        }
        // The server reads \N as NULL, and what follows it as another word.
        if (first == '\\' && peek(at + 1) == 'N' && continuesWord(at + 2)) {
            throw error(at);
        }
        if (first == '.' && at == lastNameEnd) {
            qualifiedNameStart = at + 1;
        } else if (first == '.' && isDigit(peek(at + 1))) {
            return fraction();
        }
        at += symbolLength(first, peek(at + 1), peek(at + 2));
        return first == '?' ? TokenKind.PARAMETER : TokenKind.SYMBOL;
    }

    private static int symbolLength(int first, int second, int third) {
        return switch (first) {
            case '<' -> second == '=' && third == '>' ? 3 : second == '=' || second == '>' || second == '<' ? 2 : 1;
            case '>' -> second == '=' || second == '>' ? 2 : 1;
            case '-' -> second != '>' ? 1 : third == '>' ? 3 : 2;
            case '!', ':' -> second == '=' ? 2 : 1;
            case '|', '&' -> second == first ? 2 : 1;
            default -> 1;
        };
    }

    private TokenKind wordOrPrefixedLiteral(int first) {
        int radix = radixOf(first | 0x20);
        if (radix == 0 || peek(at + 1) != '\'' || at == qualifiedNameStart) {
            return word();
        }
        int end = skipDigits(at + 2, radix);
        if (peek(end) != '\'' || (radix == 16 && (end - at) % 2 != 0)) {
            throw error(at);
        }
        at = end + 1;
        return radix == 16 ? TokenKind.HEX : TokenKind.BITS;
    }

    private static int radixOf(int letter) {
        return letter == 'x' ? 16 : letter == 'b' ? 2 : 0;
    }

    private TokenKind word() {
        while (at < text.length) {
            int next = text[at];
            if (next >= 0 ? !ASCII_WORD[next] : isSpace(next & 0xFF)) {
                break;
            }
            at += next >= 0 ? 1 : nonAsciiLetterLength();
        }
        lastNameEnd = at;
        return TokenKind.WORD;
    }

    private int nonAsciiLetterLength() {
        CharacterSet charset = dialect.charset();
        // The server may take such a byte for a space, and would then see other words than we do.
        if (charset.isSingleByte() && !Character.isLetter(new String(text, at, 1, charset.java()).charAt(0))) {
            throw error(at);
        }
        return charset.isPairAt(text, at) ? 2 : 1;
    }

    private TokenKind numberOrWord() {
        int radix = text[at] == '0' ? radixOf(peek(at + 1)) : 0;
        if (radix != 0) {
            int end = skipDigits(at + 2, radix);
            if (end == at + 2 || continuesWord(end)) {
                return word();
            }
            at = end;
            return radix == 16 ? TokenKind.HEX : TokenKind.BITS;
        }
        while (isDigit(peek(at))) {
            at++;
        }
        if (peek(at) == '.') {
            return fraction();
        }
        if (exponent()) {
            return TokenKind.DOUBLE;
        }
        return continuesWord(at) ? word() : TokenKind.INTEGER;
    }

    private TokenKind fraction() {
        at = skipDigits(at + 1, 10);
        if (exponent()) {
            return TokenKind.DOUBLE;
        }
        // Some servers drop a bare "e" here and read on, so the rest would not be what we planned.
        if ((peek(at) | 0x20) == 'e') {
            throw error(at);
        }
        return TokenKind.DECIMAL;
    }

    private boolean exponent() {
        int digits = at + (peek(at + 1) == '+' || peek(at + 1) == '-' ? 2 : 1);
        if ((peek(at) | 0x20) != 'e' || !isDigit(peek(digits))) {
            return false;
        }
        at = skipDigits(digits, 10);
        return true;
    }

    private TokenKind quoted() {
        int start = at;
        byte quote = text[start];
        boolean name = quote == '`' || (quote == '"' && dialect.has(SqlMode.ANSI_QUOTES));
        boolean escapes = !name && !dialect.has(SqlMode.NO_BACKSLASH_ESCAPES);
        CharacterSet charset = dialect.charset();
        for (int i = start + 1; i < text.length; i++) {
            byte next = text[i];
            if (next == quote && peek(i + 1) != quote) {
                at = i + 1;
                lastNameEnd = name ? at : -1;
                return name ? TokenKind.QUOTED_NAME : TokenKind.STRING;
            }
            if (next == quote || (next == '\\' && escapes) || (next < 0 && charset.isPairAt(text, i))) {
                i++;
            }
        }
        throw error(start);
    }

    private TokenKind variable() {
        boolean system = peek(++at) == '@';
        at += system ? 1 : 0;
        variableName();
        while (system) {
            int dot = skipSpaces(at);
            if (peek(dot) != '.') {
                return TokenKind.SYSTEM_VARIABLE;
            }
            at = skipSpaces(dot + 1);
            variableName();
        }
        while (peek(at) == '.' && !isQuote(text[at - 1])) {
            at++;
            variableWord();
        }
        return TokenKind.USER_VARIABLE;
    }

    private void variableName() {
        if (isQuote(peek(at))) {
            quoted();
        } else {
            variableWord();
        }
    }

    /** The server reads a variable's name byte by byte, and so would end it inside such a character. */
    private void variableWord() {
        int start = at;
        word();
        for (int i = start; i < at; i++) {
            if (text[i] >= 0 && !ASCII_WORD[text[i]]) {
                throw error(start);
            }
        }
    }

    @SuppressWarnings("EnumOrdinal") // Tokens reads it back through values().
    private void add(TokenKind kind, int start) {
        if (count == kinds.length) {
            if (count == MAX_TOKENS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("it has more than " + MAX_TOKENS + " tokens");
            }
            kinds = Arrays.copyOf(kinds, 2 * count);
            bounds = Arrays.copyOf(bounds, 4 * count);
        }
        kinds[count] = (byte) kind.ordinal();
        bounds[2 * count] = start;
        bounds[2 * count + 1] = at;
        count++;
    }

    private int skipDigits(int from, int radix) {
        int end = from;
        while (Character.digit(peek(end), radix) >= 0) {
            end++;
        }
        return end;
    }

    private int skipSpaces(int from) {
        int end = from;
        while (isSpace(peek(end))) {
            end++;
        }
        return end;
    }

    private boolean continuesWord(int offset) {
        int next = peek(offset);
        return next >= 0x80 ? !isSpace(next) : ASCII_WORD[next];
    }

    private boolean isSpace(int c) {
        return isSpace(c, dialect);
    }

    static boolean isSpace(int c, Dialect dialect) {
        return c == ' '
                || (c >= '\t' && c <= '\r')
                || (c == NO_BREAK_SPACE && dialect.charset() == CharacterSet.LATIN1);
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    static boolean isQuote(int c) {
        return c == '\'' || c == '"' || c == '`';
    }

    private int peek(int offset) {
        return offset < text.length ? text[offset] & 0xFF : 0;
    }

    private SqlException error(int offset) {
        return Tokens.syntaxError(text, offset, text.length, dialect);
    }
}
