package io.shardline.routing.lex;

import com.google.common.primitives.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.buffer.UnpooledHeapByteBuf;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A prepared statement's text. Each execution fills its {@code ?} marks with literals. */
public final class Template {
    /** Writes the values of one execution. */
    public interface Values {
        /** Borrows {@code out}. */
        void write(int parameter, ByteBuf out);
    }

    private static final int BYTES_PER_VALUE = 24;

    private final Tokens tokens;
    private final int[] markers;

    public Template(Tokens tokens) {
        this.tokens = tokens;
        this.markers = IntStream.range(0, tokens.count())
                .filter(index -> tokens.kind(index) == TokenKind.PARAMETER)
                .toArray();
    }

    public Tokens tokens() {
        return tokens;
    }

    public int parameterCount() {
        return markers.length;
    }

    /** A shard reads the text under the session's present settings, so it must mean what it did at the PREPARE. */
    public Template in(Dialect dialect) {
        if (dialect.equals(tokens.dialect())) {
            return this;
        }
        if (!tokens.readsAlikeIn(dialect)) {
            throw ErrorCode.NEEDS_REPREPARE.exception();
        }
        return new Template(Lexer.lex(tokens.text(), 0, dialect));
    }

    /** Whether a parameter is an argument of LIMIT or the like, where only digits can stand. */
    public boolean isRowCount(int parameter) {
        return isRowCount(tokens, markers[parameter]);
    }

    /** The same for a token. */
    public static boolean isRowCount(Tokens tokens, int at) {
        return tokens.is(at - 1, "LIMIT")
                || tokens.is(at - 1, "OFFSET")
                || tokens.is(at - 2, "FETCH")
                || (tokens.is(at - 3, "LIMIT") && tokens.is(at - 1, ","));
    }

    /** The statement with these values, which must stay shorter than {@code maxLength} bytes. */
    public Tokens fill(Values values, long maxLength) {
        if (markers.length == 0) {
            return tokens;
        }
        byte[] source = tokens.text();
        ByteBuf text = new UnpooledHeapByteBuf(
                UnpooledByteBufAllocator.DEFAULT, source.length + BYTES_PER_VALUE * markers.length, Integer.MAX_VALUE);
        int copied = 0;
        for (int i = 0; i < markers.length && text.writerIndex() < maxLength; i++) {
            int at = tokens.start(markers[i]);
            // The spaces keep a value from joining its neighbours, as in "--5" or "AND5".
            // Before a string, which is then its alias, it takes parentheses.
            boolean enclosed = tokens.kind(markers[i] + 1) == TokenKind.STRING;
            text.writeBytes(source, copied, at - copied).writeByte(enclosed ? '(' : ' ');
            values.write(i, text);
            text.writeByte(enclosed ? ')' : ' ');
            copied = at + 1;
        }
        if (text.writeBytes(source, copied, source.length - copied).writerIndex() >= maxLength) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("with its values, it is larger than max_allowed_packet");
        }
        return Lexer.lex(ByteBufUtil.getBytes(text), 0, tokens.dialect());
    }

    /** An execution's columns, labelled as in {@code SELECT ? + 1} rather than by this execution's values. */
    public static List<ColumnDefinition> labelled(List<ColumnDefinition> executed, List<ColumnDefinition> described) {
        if (executed.size() != described.size()) {
            return executed;
        }
        List<ColumnDefinition> labelled = new ArrayList<>(executed);
        for (int i = 0; i < described.size(); i++) {
            if (isLabelledWithMarker(described.get(i))) {
                labelled.set(i, executed.get(i).withName(described.get(i).name()));
            }
        }
        return labelled;
    }

    public static boolean isLabelledWithMarker(ColumnDefinition column) {
        return Bytes.contains(column.name(), (byte) '?');
    }
}
