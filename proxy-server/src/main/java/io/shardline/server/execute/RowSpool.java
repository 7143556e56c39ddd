package io.shardline.server.execute;

import com.google.common.primitives.Ints;
import io.netty.buffer.ByteBuf;
import io.shardline.protocol.SqlException;
import io.shardline.routing.merge.RowSource;
import io.shardline.server.backend.Failures;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A queue of rows in bounded memory. With a spill file it takes any number; without, its writer heeds {@link #isFull}. */
@SuppressWarnings("FutureReturnValueIgnored") // File operations report through finish().
public final class RowSpool implements RowSource {
    /** What the spools of one statement hold together, per chunk, unless that makes chunks too small or large. */
    private static final int SHARED_CHUNK_BYTES = 4 << 20;

    private static final int MIN_CHUNK_BYTES = 4 << 10;
    private static final int MAX_CHUNK_BYTES = 256 << 10;
    private static final int MAX_PENDING_WRITES = 2;
    private static final byte[] NO_BYTES = {};

    /** Length-prefixed rows, in memory or in the file. */
    private static final class Chunk {
        byte @Nullable [] bytes;
        final int length;
        long offset;
        boolean loading;

        Chunk(byte[] bytes, int length) {
            this.bytes = bytes;
            this.length = length;
        }
    }

    private final int chunkBytes;
    private final @Nullable SpillFile file;
    private final Runnable onProgress;
    private final ArrayDeque<Chunk> chunks = new ArrayDeque<>(2);
    // Rows are read from the head and added to the tail. Both are plain arrays, which the collector frees.
    private byte[] head = NO_BYTES;
    private int headStart;
    private int headEnd;
    private byte[] tail = NO_BYTES;
    private int tailLength;
    private int pendingWrites;
    private boolean complete;
    private @Nullable SqlException failure;

    /**
     * @param siblings how many spools the statement has
     * @param onProgress runs when the file has made room or brought rows back
     */
    public RowSpool(int siblings, @Nullable SpillFile file, Runnable onProgress) {
        this.chunkBytes = Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, SHARED_CHUNK_BYTES / siblings));
        this.file = file;
        this.onProgress = onProgress;
    }

    /** Borrows {@code row}. */
    public void add(ByteBuf row) {
        int length = row.readableBytes();
        int end = tailLength + Integer.BYTES + length;
        if (end > tail.length) {
            tail = Arrays.copyOf(tail, Math.max(end, 2 * tail.length + 256));
        }
        for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            tail[tailLength++] = (byte) (length >>> shift);
        }
        row.readBytes(tail, tailLength, length);
        tailLength = end;
        if (tailLength >= chunkBytes) {
            Chunk chunk = new Chunk(tail, tailLength);
            if (file != null && !chunks.isEmpty()) {
                spill(chunk, file);
            }
            chunks.add(chunk);
            // A result that has filled one chunk is likely to fill another.
            tail = new byte[chunkBytes + chunkBytes / 16];
            tailLength = 0;
        }
    }

    private void spill(Chunk chunk, SpillFile to) {
        pendingWrites++;
        to.append(tail, chunk.length).whenComplete((offset, error) -> {
            pendingWrites--;
            if (error == null) {
                chunk.offset = offset;
                chunk.bytes = null;
            }
            finish(error);
        });
    }

    public void end() {
        complete = true;
    }

    public boolean isFull() {
        return file == null ? !chunks.isEmpty() : pendingWrites >= MAX_PENDING_WRITES;
    }

    /** @throws SqlException if the spill file has failed */
    @Override
    public byte @Nullable [] poll() {
        if (failure != null) {
            throw failure;
        }
        if (headStart == headEnd && !advance()) {
            return null;
        }
        int start = headStart + Integer.BYTES;
        headStart = start + Ints.fromBytes(head[start - 4], head[start - 3], head[start - 2], head[start - 1]);
        return Arrays.copyOfRange(head, start, headStart);
    }

    private boolean advance() {
        Chunk next = chunks.peek();
        if (next == null) {
            if (tailLength == 0) {
                return false;
            }
            readFrom(tail, tailLength);
            tail = NO_BYTES;
            tailLength = 0;
        } else if (next.bytes != null) {
            readFrom(next.bytes, next.length);
            chunks.remove();
        } else if (!next.loading && file != null) {
            next.loading = true;
            file.read(next.offset, next.length).whenComplete((bytes, error) -> {
                next.bytes = bytes;
                finish(error);
            });
        }
        return headStart < headEnd;
    }

    private void readFrom(byte[] rows, int length) {
        head = rows;
        headStart = 0;
        headEnd = length;
    }

    private void finish(@Nullable Throwable error) {
        if (error != null && failure == null) {
            failure = Failures.toError(error);
        }
        onProgress.run();
    }

    /** Whether the spill file has failed, so that {@link #poll} will too. */
    public boolean isBroken() {
        return failure != null;
    }

    @Override
    public boolean ended() {
        return complete && headStart == headEnd && chunks.isEmpty() && tailLength == 0;
    }
}
