package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.PacketReader;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The file that a client sends for LOAD DATA LOCAL. Its packets are taken only while the statement waits for them. */
final class Upload {
    private static final byte[] NOTHING = {};

    private final Runnable takePackets;
    private final ByteArrayOutputStream part = new ByteArrayOutputStream();
    private @Nullable CompletableFuture<byte[]> reader;
    private int wanted;
    private int expectedSequence;
    private boolean discarding;
    private boolean ended;
    private boolean lost;

    /** @param takePackets has the connection offer the packets that it has */
    Upload(int firstSequence, Runnable takePackets) {
        this.expectedSequence = firstSequence;
        this.takePackets = takePackets;
    }

    /** The next part, of at least so many bytes unless it is the last; empty at the end. */
    CompletableFuture<byte[]> read(int bytes) {
        if (lost) {
            return CompletableFuture.failedFuture(ErrorCode.INTERRUPTED.exception());
        }
        if (ended) {
            return CompletableFuture.completedFuture(NOTHING);
        }
        CompletableFuture<byte[]> next = new CompletableFuture<>();
        reader = next;
        wanted = bytes;
        takePackets.run();
        return next;
    }

    /** A client reads no reply, not even an error, before it has sent all. */
    CompletableFuture<?> discardRest() {
        discarding = true;
        return read(0);
    }

    boolean wantsPackets() {
        return reader != null;
    }

    /**
     * Borrows {@code payload}.
     *
     * @param sequence that of the payload's last packet
     */
    void accept(ByteBuf payload, int sequence) {
        // A command that was sent ahead is no part of the file.
        if (sequence != ((expectedSequence + payload.readableBytes() / PacketReader.MAX_PACKET_LENGTH) & 0xFF)) {
            throw ErrorCode.PACKETS_OUT_OF_ORDER.exception();
        }
        expectedSequence = sequence + 1;
        ended = !payload.isReadable();
        if (!discarding) {
            part.writeBytes(ByteBufUtil.getBytes(payload));
        }
        CompletableFuture<byte[]> waiting = reader;
        if (waiting != null && (ended || (!discarding && part.size() >= wanted))) {
            byte[] bytes = part.toByteArray();
            part.reset();
            reader = null;
            waiting.complete(bytes);
        }
    }

    /** The client is gone. */
    void abandon() {
        lost = true;
        CompletableFuture<byte[]> waiting = reader;
        reader = null;
        if (waiting != null) {
            waiting.completeExceptionally(ErrorCode.INTERRUPTED.exception());
        }
    }
}
