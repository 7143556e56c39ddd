package io.shardline.routing.lex;

import io.netty.buffer.ByteBuf;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Writes names and values into SQL so that they stay names and values. */
public final class SqlText {
    private static final int MAX_LABEL_BYTES = 255;

    private SqlText() {}

    public static String quoteName(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** The label of an item without an alias. It is utf8mb3 without NUL; the server shows a question mark for anything else. */
    public static String label(String item) {
        StringBuilder label = new StringBuilder();
        int bytes = 0;
        for (int character : item.codePoints().limit(MAX_LABEL_BYTES).toArray()) {
            char shown = character == 0 || Character.isSupplementaryCodePoint(character) ? '?' : (char) character;
            bytes += shown < 0x80 ? 1 : shown < 0x800 ? 2 : 3;
            if (bytes <= MAX_LABEL_BYTES) {
                label.append(shown);
            }
        }
        return label.toString();
    }

    /** A string literal, to be encoded in the dialect's character set. */
    public static String quoteString(String value, Dialect dialect) {
        String escaped = dialect.has(SqlMode.NO_BACKSLASH_ESCAPES) ? value : value.replace("\\", "\\\\");
        return '\'' + escaped.replace("'", "''") + '\'';
    }

    /** Writes a string literal that the server reads back as exactly these bytes. Borrows {@code out}. */
    public static void writeString(ByteBuf out, byte[] value, Dialect dialect) {
        boolean escapes = !dialect.has(SqlMode.NO_BACKSLASH_ESCAPES);
        out.writeByte('\'');
        int from = 0;
        for (int at = 0; at < value.length; at++) {
            if (dialect.charset().isPairAt(value, at)) {
                at++;
            } else if (value[at] == '\'' || (value[at] == '\\' && escapes)) {
                // The byte ends this run and starts the next, which doubles it.
                out.writeBytes(value, from, at + 1 - from);
                from = at;
            }
        }
        out.writeBytes(value, from, value.length - from).writeByte('\'');
    }

    /** A string literal that means the same under every sql_mode and client character set. */
    public static String hexString(String charset, byte[] value) {
        return "_" + charset + " x'" + HexFormat.of().formatHex(value) + "'";
    }

    public static String hexString(String value) {
        return hexString("utf8mb4", value.getBytes(StandardCharsets.UTF_8));
    }
}
