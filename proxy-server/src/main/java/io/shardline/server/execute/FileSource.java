package io.shardline.server.execute;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** A client that can be asked for a file, as part of a statement's reply. */
public interface FileSource {
    /**
     * Asks for the file. What the statement does not read of it is dropped.
     *
     * @return gives the next part, of at least so many bytes unless it is the last; empty at the end
     */
    IntFunction<CompletableFuture<byte[]>> requestFile(byte[] name);
}
