package io.shardline.routing.lex;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Skips the comments of one statement.
 *
 * <p>Executable comments are resolved in place: their markers, or the whole comment where the server would skip it,
 * become spaces. So a shard runs exactly the tokens that were planned, and any range of them can be copied out.
 */
final class Comments {
    private static final String HINT_PREFIX = "shardline:";
    /** MariaDB skips comments meant for MySQL 5.7 and later, whose numbers have five digits. */
    private static final int FIRST_FOREIGN_VERSION = 50_700;

    private static final int LAST_FOREIGN_VERSION = 99_999;

    private final byte[] text;
    private final Dialect dialect;
    private boolean executing;
    private boolean sawAny;
    private @Nullable StringBuilder hints;

    Comments(byte[] text, Dialect dialect) {
        this.text = text;
        this.dialect = dialect;
    }

    /** Returns the offset after the comment or comment marker at {@code at}; {@code at} itself if there is none. */
    int skip(int at) {
        int end = endOfComment(at);
        sawAny |= end != at;
        return end;
    }

    boolean sawAny() {
        return sawAny;
    }

    private int endOfComment(int at) {
        int first = text[at];
        int second = peek(at + 1);
        if (first == '#' || (first == '-' && second == '-' && isSpaceOrControl(peek(at + 2)))) {
            int end = at;
            while (end < text.length && text[end] != '\n' && text[end] != 0) {
                end++;
            }
            return end;
        }
        if (first == '/' && second == '*') {
            return block(at);
        }
        if (first == '*' && second == '/' && executing) {
            executing = false;
            return blank(at, at + 2);
        }
        return at;
    }

    private boolean isSpaceOrControl(int c) {
        return c <= ' ' || c == 0x7F || Lexer.isSpace(c, dialect);
    }

    boolean insideExecutableComment() {
        return executing;
    }

    @Nullable
    String hints() {
        return hints == null ? null : hints.toString();
    }

    private int block(int start) {
        boolean mariaDb = dialect.version().mariaDb();
        boolean mariaDbOnly = mariaDb && peek(start + 2) == 'M' && peek(start + 3) == '!';
        if (peek(start + 2) != '!' && !mariaDbOnly) {
            int end = close(start, false);
            noteHint(start + 2, end - 2);
            return end;
        }
        int body = start + (mariaDbOnly ? 4 : 3);
        int digits = 0;
        while (digits < 6 && Lexer.isDigit(peek(body + digits))) {
            digits++;
        }
        if (digits == 6 && !mariaDb && peek(body + digits) > ' ') {
            digits = 5;
        }
        if (digits >= 5) {
            int version = Integer.parseInt(new String(text, body, digits, StandardCharsets.US_ASCII));
            boolean foreign =
                    mariaDb && !mariaDbOnly && version >= FIRST_FOREIGN_VERSION && version <= LAST_FOREIGN_VERSION;
            if (foreign || version > dialect.version().number()) {
                return blank(start, close(start, true));
            }
            body += digits;
        }
        executing = true;
        return blank(start, body);
    }

    private int close(int start, boolean mayNest) {
        for (int at = start + 2; at + 1 < text.length; at++) {
            if (text[at] == '*' && text[at + 1] == '/') {
                return at + 2;
            }
            if (mayNest && text[at] == '/' && text[at + 1] == '*') {
                at = close(at, false) - 1;
            }
        }
        throw Tokens.syntaxError(text, start, text.length, dialect);
    }

    private void noteHint(int from, int to) {
        int start = from;
        while (start < to && text[start] <= ' ') {
            start++;
        }
        for (int i = 0; i < HINT_PREFIX.length(); i++) {
            if (start + i >= to || (text[start + i] | 0x20) != HINT_PREFIX.charAt(i)) {
                return;
            }
        }
        if (hints == null) {
            hints = new StringBuilder();
        }
        hints.append(new String(text, start, to - start, StandardCharsets.US_ASCII))
                .append(' ');
    }

    private int blank(int from, int to) {
        Arrays.fill(text, from, to, (byte) ' ');
        return to;
    }

    private int peek(int at) {
        return at < text.length ? text[at] & 0xFF : 0;
    }
}
