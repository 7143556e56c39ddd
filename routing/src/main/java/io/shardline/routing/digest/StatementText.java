package io.shardline.routing.digest;

import com.google.common.base.CharMatcher;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import java.util.HexFormat;
import java.util.regex.Pattern;

/** Writes a statement on one line, without its comments, and cut off after about {@code limit} characters. */
public final class StatementText {
    private static final String MORE = "...";
    private static final Pattern SECRET = Pattern.compile("(?i)passw|pwd|identified|crypt|secret");
    /** The word may follow its value, as in {@code 'x' = password}. */
    private static final int LOOKAHEAD = 4096;

    private static final CharMatcher UNPRINTABLE = CharMatcher.javaIsoControl().or(CharMatcher.anyOf("\u2028\u2029"));
    private static final CharMatcher NOT_TEXT =
            UNPRINTABLE.and(CharMatcher.noneOf("\n\r\t")).or(CharMatcher.is('\uFFFD'));

    private final Tokens tokens;
    private final int limit;
    private final StringBuilder out = new StringBuilder();

    private StatementText(Tokens tokens, int limit) {
        this.tokens = tokens;
        this.limit = limit;
    }

    /** With {@code ?} for each value, and the same whatever the spacing and the length of its lists. */
    public static String shape(Tokens statement, int limit) {
        return new StatementText(statement, limit).shape();
    }

    /** With its values, unless a word such as "password" stands among them. */
    public static String withValues(Tokens statement, int limit) {
        return new StatementText(statement, limit + LOOKAHEAD).mentionsSecret()
                ? shape(statement, limit)
                : new StatementText(statement, limit).whole();
    }

    /** Text that can neither end a line nor steer a terminal. */
    public static String oneLine(String text) {
        return UNPRINTABLE.matchesNoneOf(text)
                ? text
                : UNPRINTABLE.replaceFrom(
                        text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t"), '?');
    }

    private boolean mentionsSecret() {
        int length = 0;
        for (int at = 0; at < tokens.count() && length <= limit; at++) {
            String source = source(at);
            if (SECRET.matcher(source).find()) {
                return true;
            }
            length += source.length();
        }
        return false;
    }

    private String shape() {
        int at = 0;
        while (at < tokens.count() && out.length() <= limit) {
            if (at > 0 && isSpaced(at)) {
                out.append(' ');
            }
            at = appendShape(at);
        }
        return finished();
    }

    /** Returns the next token to write. */
    private int appendShape(int at) {
        int listEnd = Syntax.afterConstantList(tokens, at);
        if (listEnd > 0) {
            out.append("(" + MORE + ")");
            return listEnd;
        }
        if (isSign(at) || tokens.kind(at).isLiteral()) {
            out.append('?');
            return at + (isSign(at) ? 2 : 1);
        }
        out.append(oneLine(source(at)));
        if (tokens.is(at, "IDENTIFIED") || (at == 1 && tokens.is(0, "SET") && tokens.is(1, "PASSWORD"))) {
            // A password in double quotes, or in none, would pass for a name.
            out.append(" " + MORE);
            return tokens.count();
        }
        int rowsEnd = afterFurtherRows(at);
        if (rowsEnd > at + 1) {
            out.append(", " + MORE);
        }
        return rowsEnd;
    }

    private boolean isSign(int at) {
        return tokens.is(at, "-")
                && tokens.kind(at + 1).isLiteral()
                && tokens.kind(at - 1) == TokenKind.SYMBOL
                && !tokens.is(at - 1, ")");
    }

    /** Where a parenthesis closes a row of constants and others follow, the token after the last of them. */
    private int afterFurtherRows(int close) {
        int end = close + 1;
        if (tokens.is(close, ")") && (tokens.is(0, "INSERT") || tokens.is(0, "REPLACE"))) {
            while (tokens.is(end, ",") && Syntax.afterConstantRow(tokens, end + 1) > 0) {
                end = tokens.closing(end + 1) + 1;
            }
        }
        return end;
    }

    private boolean isSpaced(int at) {
        if (tokens.is(at, ",") || tokens.is(at, ")") || tokens.is(at, ".")) {
            return false;
        }
        if (tokens.is(at, "(") && tokens.kind(at - 1) == TokenKind.WORD && !tokens.is(at - 1, "IN")) {
            return hasGap(at);
        }
        return !tokens.is(at - 1, "(") && !tokens.is(at - 1, ".");
    }

    private boolean hasGap(int at) {
        return tokens.start(at) > tokens.end(at - 1);
    }

    private String whole() {
        for (int at = 0; at < tokens.count() && out.length() <= limit; at++) {
            if (at > 0 && hasGap(at)) {
                out.append(' ');
            }
            String source = source(at);
            if (tokens.kind(at) == TokenKind.STRING && NOT_TEXT.matchesAnyOf(source)) {
                byte[] value = tokens.stringValue(at);
                out.append(tokens.kind(at - 1) == TokenKind.WORD && !hasGap(at) ? " x'" : "x'")
                        .append(HexFormat.of().formatHex(value, 0, Math.min(value.length, limit)))
                        .append('\'');
            } else {
                out.append(oneLine(source));
            }
        }
        return finished();
    }

    /** A token, or more of its start than can be shown. */
    private String source(int at) {
        int length = Math.min(tokens.end(at) - tokens.start(at), 4 * (limit + 2));
        String text = new String(
                tokens.text(),
                tokens.start(at),
                length,
                tokens.dialect().charset().java());
        return text.length() > limit ? text.substring(0, limit + 1) : text;
    }

    private String finished() {
        if (out.length() > limit) {
            out.setLength(Character.isHighSurrogate(out.charAt(limit - 1)) ? limit - 1 : limit);
            out.append(MORE);
        }
        return out.toString();
    }
}
