package io.shardline.server.execute;

import io.shardline.server.backend.ResultSink;

/** Where a statement's rows go. The packet that ends the reply is its caller's to write. */
public interface ResultStream extends ResultSink {
    /** Whether more rows are welcome now. Rows that were already read are taken regardless. */
    boolean isReady();

    /** Runs the action once, when rows are welcome again. It replaces any earlier one. */
    void whenReady(Runnable action);

    /** Whether FLOAT values must keep digits that the text protocol drops. */
    boolean needsExactFloats();

    /** Whether a CALL gives its OUT parameters as a result, as it does in the binary protocol. */
    default boolean takesOutParameters() {
        return false;
    }
}
