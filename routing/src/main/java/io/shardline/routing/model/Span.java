package io.shardline.routing.model;

/** The tokens from {@code from} up to, but not including, {@code to}. */
public record Span(int from, int to) {
    public static Span at(int token) {
        return new Span(token, token + 1);
    }

    public int length() {
        return to - from;
    }

    public boolean isEmpty() {
        return from == to;
    }

    public boolean contains(int token) {
        return from <= token && token < to;
    }

    public boolean contains(Span other) {
        return from <= other.from && other.to <= to;
    }
}
