package io.shardline.server.execute;

import io.netty.channel.EventLoop;
import io.shardline.protocol.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A temporary file for rows that do not fit in memory. It is created on first use, readable by its owner only, and
 * gone once closed. Workers do its I/O; its methods are called, and its futures complete, on one event loop.
 */
public final class SpillFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SpillFile.class);

    private interface Operation<T> {
        T on(FileChannel file) throws IOException;
    }

    private final Executor workers;
    private final EventLoop loop;
    private long size;
    private @Nullable FileChannel file;
    private boolean closed;

    public SpillFile(Executor workers, EventLoop loop) {
        this.workers = workers;
        this.loop = loop;
    }

    /** Returns where the bytes now lie. */
    CompletableFuture<Long> append(byte[] bytes, int length) {
        long offset = size;
        size += length;
        return onWorker(() -> perform(channel -> {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes, 0, length); rest.hasRemaining(); ) {
                channel.write(rest, offset + rest.position());
            }
            return offset;
        }));
    }

    long size() {
        return size;
    }

    CompletableFuture<byte[]> read(long offset, int length) {
        return onWorker(() -> readNow(offset, length));
    }

    /** Blocks, so it is for workers. */
    byte[] readNow(long offset, int length) {
        return perform(channel -> {
            ByteBuffer bytes = ByteBuffer.allocate(length);
            while (bytes.hasRemaining()) {
                if (channel.read(bytes, offset + bytes.position()) < 0) {
                    throw new EOFException();
                }
            }
            return bytes.array();
        });
    }

    private <T> CompletableFuture<T> onWorker(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, workers).whenCompleteAsync((result, failure) -> {}, loop);
    }

    private <T> T perform(Operation<T> operation) {
        try {
            return operation.on(channel());
        } catch (IOException e) {
            throw ErrorCode.SPILL_FAILED.exception(e.toString());
        }
    }

    private synchronized FileChannel channel() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        if (file == null) {
            file = FileChannel.open(
                    Files.createTempFile("shardline-rows", null),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        return file;
    }

    @Override
    public void close() {
        if (size > 0) {
            workers.execute(this::closeFile);
        }
    }

    private synchronized void closeFile() {
        closed = true;
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.warn("Could not close a temporary file: {}", e.toString());
        }
    }
}
