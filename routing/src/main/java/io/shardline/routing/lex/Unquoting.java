package io.shardline.routing.lex;

import java.util.Arrays;

/** Decodes tokens that the lexer has already found well formed. */
final class Unquoting {
    private Unquoting() {}

    /** The content of a quoted string or name. Only strings have backslash escapes. */
    static byte[] quoted(byte[] text, int start, int end, boolean string, Dialect dialect) {
        boolean escapes = string && !dialect.has(SqlMode.NO_BACKSLASH_ESCAPES);
        byte quote = text[start];
        byte[] value = new byte[end - start - 2];
        int length = 0;
        for (int at = start + 1; at < end - 1; at++) {
            byte next = text[at];
            if (dialect.charset().isPairAt(text, at)) {
                value[length++] = next;
                next = text[++at];
            } else if (next == quote) {
                at++;
            } else if (next == '\\' && escapes) {
                next = text[++at];
                // These two keep their backslash, for LIKE.
                if (next == '%' || next == '_') {
                    value[length++] = '\\';
                }
                next = escaped(next);
            }
            value[length++] = next;
        }
        return length == value.length ? value : Arrays.copyOf(value, length);
    }

    private static byte escaped(byte letter) {
        return switch (letter) {
            case '0' -> 0;
            case 'b' -> '\b';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'Z' -> 0x1A;
            default -> letter;
        };
    }

    /** The bytes of a hexadecimal or bit literal in either spelling, padded with zeros on the left. */
    static byte[] digits(byte[] text, int start, int end, int bitsPerDigit) {
        int first = start + 2;
        int last = text[start] == '0' ? end - 1 : end - 2;
        byte[] value = new byte[(int) (((last - first + 1L) * bitsPerDigit + 7) / 8)];
        long bit = 0;
        for (int at = last; at >= first; at--, bit += bitsPerDigit) {
            value[value.length - 1 - (int) (bit / 8)] |= (byte) (Character.digit(text[at], 16) << (int) (bit % 8));
        }
        return value;
    }
}
