package io.shardline.routing;

import io.shardline.routing.lex.TokenKind;
import io.shardline.routing.lex.Tokens;
import io.shardline.routing.model.Syntax;
import io.shardline.routing.plan.PlanContext;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The plan cache's key: a statement's tokens with the literals lifted out, and the session state that a plan depends
 * on. An IN list of constants counts as one token. Literals that act as names stay: ordinals, and strings after AS.
 */
final class Shape {
    private static final int INITIAL_CAPACITY = 96;
    private static final byte KEPT = 0;
    private static final byte CONSTANT_LIST = -1;
    private static final byte INSERT_ROWS = -2;
    private static final byte TOUCHING = -3;
    private static final byte APART = -4;

    private final PlanContext context;
    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int length;
    private int hash;

    private Shape(PlanContext context) {
        this.context = context;
        this.hash = context.hashCode();
    }

    /** The shape of the first {@code count} tokens. */
    static Shape of(Tokens tokens, int count, PlanContext context) {
        Shape shape = new Shape(context);
        boolean afterBy = false;
        for (int i = 0; i < count; i++) {
            TokenKind kind = tokens.kind(i);
            if (kind.isLiteral() && !actsAsName(tokens, i, afterBy)) {
                shape.add(marker(kind));
                if (tokens.is(i - 1, "N")) {
                    shape.addSpacing(tokens, i);
                }
                continue;
            }
            shape.add(tokens, i);
            if (kind == TokenKind.SYMBOL && tokens.is(i, ".")) {
                shape.addSpacing(tokens, i);
                shape.addSpacing(tokens, i + 1);
            } else if (kind == TokenKind.WORD && tokens.end(i) - tokens.start(i) == 2) {
                afterBy |= tokens.is(i, "BY");
                int listEnd = Syntax.afterConstantList(tokens, i + 1);
                if (listEnd > 0) {
                    shape.add(CONSTANT_LIST);
                    i = listEnd - 1;
                }
            }
        }
        if (count < tokens.count()) {
            shape.add(INSERT_ROWS);
        }
        return shape;
    }

    private static byte marker(TokenKind literal) {
        return switch (literal) {
            case STRING -> 1;
            case INTEGER -> 2;
            case DECIMAL -> 3;
            case DOUBLE -> 4;
            case HEX -> 5;
            default -> 6;
        };
    }

    private static boolean actsAsName(Tokens tokens, int i, boolean afterBy) {
        if (tokens.kind(i) == TokenKind.STRING) {
            return tokens.is(i - 1, "AS");
        }
        if (!afterBy || tokens.kind(i) != TokenKind.INTEGER) {
            return false;
        }
        int before = i - 1;
        while (tokens.is(before, "(") || tokens.is(before, "+")) {
            before--;
        }
        return tokens.is(before, "BY") || (tokens.is(before, ",") && !tokens.is(before - 2, "LIMIT"));
    }

    /** Adds a token's text after its length, so that no two sequences of tokens give the same bytes. */
    private void add(Tokens tokens, int i) {
        int start = tokens.start(i);
        int size = tokens.end(i) - start;
        add(KEPT);
        for (int rest = size; rest >= 0; rest -= Byte.MAX_VALUE) {
            add((byte) Math.min(rest, Byte.MAX_VALUE));
        }
        reserve(size);
        byte[] text = tokens.text();
        int sum = hash;
        for (int at = 0; at < size; at++) {
            bytes[length + at] = text[start + at];
            sum = 31 * sum + text[start + at];
        }
        hash = sum;
        length += size;
    }

    /** Whether a token touches the one before: {@code from.t} is a column and {@code from .t} a table. */
    private void addSpacing(Tokens tokens, int i) {
        add(i > 0 && tokens.end(i - 1) == tokens.start(i) ? TOUCHING : APART);
    }

    private void add(byte marker) {
        reserve(1);
        bytes[length++] = marker;
        hash = 31 * hash + marker;
    }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(length + more, 2 * length));
        }
    }

    /** In bytes; a plan's size grows with it. */
    int size() {
        return length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape that
                && Arrays.equals(bytes, 0, length, that.bytes, 0, that.length)
                && context.equals(that.context);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
