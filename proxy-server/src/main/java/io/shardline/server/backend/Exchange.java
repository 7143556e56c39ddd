package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.shardline.protocol.SqlException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The reply to one command, read packet by packet. */
abstract class Exchange<T> {
    final CompletableFuture<T> outcome = new CompletableFuture<>();

    /**
     * Borrows the next payload, which is not an error.
     *
     * @return the result if that was the reply's last packet
     * @throws SqlException if the connection cannot go on
     */
    abstract @Nullable T accept(ByteBuf payload);

    /** See {@link ResultSink#caughtUp}. */
    void caughtUp() {}
}
