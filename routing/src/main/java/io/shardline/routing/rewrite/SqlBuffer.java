package io.shardline.routing.rewrite;

import io.shardline.protocol.CharacterSet;
import io.shardline.routing.lex.SqlText;
import io.shardline.routing.lex.Tokens;
import java.util.Arrays;

/** SQL being written in the client's character set. */
public final class SqlBuffer {
    private final CharacterSet charset;
    private byte[] bytes;
    private int length;

    public SqlBuffer(CharacterSet charset, int expectedLength) {
        this.charset = charset;
        this.bytes = new byte[expectedLength];
    }

    public SqlBuffer append(byte[] source, int from, int to) {
        int grown = length + to - from;
        if (grown > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(grown, 2 * length));
        }
        System.arraycopy(source, from, bytes, length, to - from);
        length = grown;
        return this;
    }

    public SqlBuffer append(byte[] source) {
        return append(source, 0, source.length);
    }

    /** The client's bytes from token {@code from} up to, and without, token {@code to}, as they are. */
    public SqlBuffer copy(Tokens tokens, int from, int to) {
        return from < to ? append(tokens.text(), tokens.start(from), tokens.end(to - 1)) : this;
    }

    public SqlBuffer text(String sql) {
        return append(sql.getBytes(charset.java()));
    }

    public SqlBuffer name(String name) {
        return text(SqlText.quoteName(name));
    }

    public byte[] toBytes() {
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
    }
}
