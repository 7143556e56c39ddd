package io.shardline.routing.placement;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.Dialect;
import io.shardline.routing.lex.SqlMode;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Reads the run of tokens that makes one literal. */
final class LiteralReader {
    private static final int LONG_DIGITS = 18;

    private LiteralReader() {}

    static int end(Tokens tokens, int from) {
        int at = from;
        while (tokens.is(at, "-") || tokens.is(at, "+")) {
            at++;
        }
        return switch (tokens.kind(at)) {
            case INTEGER, DECIMAL, DOUBLE -> at + 1;
            case STRING, HEX, BITS -> at == from ? stringsEnd(tokens, at) : from;
            case WORD -> at == from ? wordEnd(tokens, at) : from;
            default -> from;
        };
    }

    private static int stringsEnd(Tokens tokens, int from) {
        int at = from + 1;
        while (tokens.kind(from) == TokenKind.STRING && tokens.kind(at) == TokenKind.STRING) {
            at++;
        }
        return at;
    }

    private static int wordEnd(Tokens tokens, int at) {
        if (tokens.is(at, "NULL") || tokens.is(at, "TRUE") || tokens.is(at, "FALSE")) {
            return at + 1;
        }
        TokenKind next = tokens.kind(at + 1);
        if (next == TokenKind.STRING && (tokens.is(at, "DATE") || tokens.is(at, "TIMESTAMP"))) {
            return at + 2;
        }
        boolean string = next == TokenKind.STRING || next == TokenKind.HEX || next == TokenKind.BITS;
        return string && introduced(tokens, at) != null ? stringsEnd(tokens, at + 1) : at;
    }

    private static @Nullable CharacterSet introduced(Tokens tokens, int at) {
        if (tokens.is(at, "N")) {
            return tokens.end(at) == tokens.start(at + 1) ? CharacterSet.UTF8MB3 : null;
        }
        return tokens.text()[tokens.start(at)] == '_'
                ? CharacterSet.named(tokens.name(at).substring(1))
                : null;
    }

    static @Nullable Literal read(Tokens tokens, int first, int last, String connectionCollation) {
        int from = first;
        int to = last;
        while (to - from > 2 && tokens.is(from, "(") && tokens.is(to - 1, ")")) {
            from++;
            to--;
        }
        if (from >= to || end(tokens, from) != to) {
            return null;
        }
        return switch (tokens.kind(from)) {
            case STRING -> string(joined(tokens, from, to), tokens.dialect(), connectionCollation);
            case HEX -> new Literal.Bytes(tokens.stringValue(from), tokens.text()[tokens.start(from)] == '0');
            case BITS -> new Literal.Bytes(tokens.stringValue(from), true);
            case WORD -> word(tokens, from, to);
            default -> number(tokens, from, to - 1);
        };
    }

    private static @Nullable Literal word(Tokens tokens, int from, int to) {
        if (to == from + 1) {
            return tokens.is(from, "NULL") ? Literal.NULL : new Literal.Whole(tokens.is(from, "TRUE") ? 1 : 0);
        }
        CharacterSet charset = introduced(tokens, from);
        if (charset == null) {
            return new Literal.Temporal(tokens.name(from + 1));
        }
        byte[] bytes = tokens.stringValue(from + 1);
        boolean mayBeNull = bytes.length == 0 && tokens.dialect().has(SqlMode.EMPTY_STRING_IS_NULL);
        // Servers differ in the character set that they give to the strings after the first.
        return mayBeNull || to > from + 2 ? null : new Literal.Text(bytes, charset);
    }

    private static byte[] joined(Tokens tokens, int from, int to) {
        if (to == from + 1) {
            return tokens.stringValue(from);
        }
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (int at = from; at < to; at++) {
            joined.writeBytes(tokens.stringValue(at));
        }
        return joined.toByteArray();
    }

    /** The server converts a plain string from the client's character set to the connection's. */
    private static @Nullable Literal string(byte[] bytes, Dialect dialect, String connectionCollation) {
        if (bytes.length == 0 && dialect.has(SqlMode.EMPTY_STRING_IS_NULL)) {
            return Literal.NULL;
        }
        CharacterSet connection = connectionCollation.startsWith("utf8mb4")
                ? CharacterSet.UTF8MB4
                : CharacterSet.named(connectionCollation);
        if (connection == null) {
            return null;
        }
        if (connection == dialect.charset() || Characters.isAscii(bytes)) {
            return new Literal.Text(bytes, connection);
        }
        int[] characters = connection == CharacterSet.UTF8MB4 ? Characters.decode(bytes, dialect.charset()) : null;
        return characters == null ? null : Literal.text(new String(characters, 0, characters.length));
    }

    private static @Nullable Literal number(Tokens tokens, int firstSign, int at) {
        boolean negative = false;
        for (int sign = firstSign; sign < at; sign++) {
            negative ^= tokens.is(sign, "-");
        }
        TokenKind kind = tokens.kind(at);
        if (kind == TokenKind.INTEGER && tokens.end(at) - tokens.start(at) <= LONG_DIGITS) {
            long value = 0;
            for (int digit = tokens.start(at); digit < tokens.end(at); digit++) {
                value = value * 10 + (tokens.text()[digit] - '0');
            }
            return new Literal.Whole(negative ? -value : value);
        }
        BigDecimal magnitude = NumberType.parse(tokens.source(at, at + 1));
        if (magnitude == null) {
            return null;
        }
        BigDecimal value = negative ? magnitude.negate() : magnitude;
        if (kind == TokenKind.INTEGER && value.toBigInteger().bitLength() < Long.SIZE) {
            return new Literal.Whole(value.longValue());
        }
        return kind == TokenKind.DOUBLE ? new Literal.Approximate(value) : new Literal.Exact(value);
    }
}
