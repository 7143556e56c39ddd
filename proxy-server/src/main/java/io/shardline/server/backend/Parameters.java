package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.ColumnType;
import io.shardline.protocol.Wire;
import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.plan.KeyRead;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of a {@link KeyRead}, as the parameters of a statement that is prepared on a server. */
final class Parameters {
    /** Any number of this many digits is a signed 64-bit integer. */
    private static final int MAX_DIGITS = 18;

    private static final int MAX_STATEMENT_BYTES = 4096;

    private Parameters() {}

    /** The shard's statement with markers for the values; null if one of them might then be read differently. */
    static byte @Nullable [] template(KeyRead read, byte[] sql) {
        int[] values = read.values();
        if (values.length == 0 || sql.length > MAX_STATEMENT_BYTES) {
            return null;
        }
        Tokens tokens = read.statement();
        byte[] text = tokens.text();
        int from = tokens.start(values[0]);
        int to = tokens.end(tokens.count() - 1);
        // The values are where the client wrote them, counted from the end, unless a name behind them was replaced.
        int head = sql.length - (to - from);
        if (head < 0 || !Arrays.equals(sql, head, sql.length, text, from, to)) {
            return null;
        }
        int length = sql.length;
        for (int value : values) {
            if (!isPlain(tokens, value)) {
                return null;
            }
            length -= tokens.end(value) - tokens.start(value) - 1;
        }
        ByteBuffer template = ByteBuffer.allocate(length).put(sql, 0, head);
        for (int value : values) {
            template.put(text, from, tokens.start(value) - from).put((byte) '?');
            from = tokens.end(value);
        }
        return template.put(text, from, to - from).array();
    }

    /** Printable ASCII without escapes is the same in every character set and mode. */
    private static boolean isPlain(Tokens tokens, int value) {
        int from = tokens.start(value);
        int to = tokens.end(value);
        if (tokens.kind(value) == TokenKind.INTEGER) {
            return to - from <= MAX_DIGITS;
        }
        byte[] text = tokens.text();
        for (int i = from + 1; i < to - 1; i++) {
            if (text[i] < ' ' || text[i] == '\\' || text[i] == '\'') {
                return false;
            }
        }
        return tokens.kind(value) == TokenKind.STRING && text[from] == '\'' && to - from > 2;
    }

    /** Writes what follows COM_STMT_EXECUTE's iteration count, for a read that has a {@link #template}. */
    static void write(KeyRead read, ByteBuf out) {
        Tokens tokens = read.statement();
        // None is NULL, and the types follow.
        out.writeZero((read.values().length + Byte.SIZE - 1) / Byte.SIZE).writeByte(1);
        for (int value : read.values()) {
            out.writeShortLE(
                    (tokens.kind(value) == TokenKind.INTEGER ? ColumnType.LONGLONG : ColumnType.VAR_STRING).code());
        }
        byte[] text = tokens.text();
        for (int value : read.values()) {
            int from = tokens.start(value);
            int to = tokens.end(value);
            if (tokens.kind(value) == TokenKind.INTEGER) {
                long number = 0;
                for (int i = from; i < to; i++) {
                    number = number * 10 + (text[i] - '0');
                }
                out.writeLongLE(number);
            } else {
                Wire.writeLength(out, to - from - 2);
                out.writeBytes(text, from + 1, to - from - 2);
            }
        }
    }
}
