package io.shardline.server.flavor;

/** Log positions for tests in other packages. */
public final class Positions {
    private Positions() {}

    public static LogPosition at(long sequence) {
        return DomainPosition.parse("0-1-" + sequence);
    }
}
