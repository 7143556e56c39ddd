package io.shardline.protocol;

import static io.shardline.protocol.PacketReader.HEADER_LENGTH;
import static io.shardline.protocol.PacketReader.MAX_PACKET_LENGTH;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/** Frames payloads into one buffer, so that a whole reply leaves in one write. */
public final class PacketWriter {
    private static final int LEAST_BYTES = 512;
    private static final int MOST_FIRST_BYTES = 128 << 10;

    private final ByteBufAllocator allocator;
    private @Nullable ByteBuf buffer;
    /** As the last one needed, so that a long reply does not grow each of its buffers anew. */
    private int firstBytes = LEAST_BYTES;

    private int sequence;
    /** Where the unfinished packet starts, or -1. */
    private int start = -1;

    public PacketWriter(ByteBufAllocator allocator) {
        this.allocator = allocator;
    }

    /** That of the next packet, in its low byte. */
    public int sequence() {
        return sequence;
    }

    public void setSequence(int next) {
        sequence = next;
    }

    /** Lends the buffer to which one payload is to be appended before {@link #end}. Drops an unfinished payload. */
    public ByteBuf begin() {
        if (buffer == null) {
            buffer = allocator.ioBuffer(firstBytes);
        }
        dropUnfinished(buffer);
        start = buffer.writerIndex();
        return buffer.writeInt(0);
    }

    public void end() {
        if (buffer == null || start < 0) {
            throw new IllegalStateException("No packet was begun");
        }
        int length = buffer.writerIndex() - start - HEADER_LENGTH;
        if (length < MAX_PACKET_LENGTH) {
            buffer.setIntLE(start, header(length));
        } else {
            buffer = split(buffer, length);
        }
        start = -1;
    }

    private ByteBuf split(ByteBuf whole, int length) {
        int packets = length / MAX_PACKET_LENGTH + 1;
        ByteBuf framed = allocator.ioBuffer(start + length + packets * HEADER_LENGTH);
        framed.writeBytes(whole, start);
        whole.skipBytes(HEADER_LENGTH);
        for (int packet = 0; packet < packets; packet++) {
            int part = Math.min(whole.readableBytes(), MAX_PACKET_LENGTH);
            framed.writeIntLE(header(part)).writeBytes(whole, part);
        }
        whole.release();
        return framed;
    }

    private int header(int length) {
        return length | (sequence++ << 24);
    }

    public int pendingBytes() {
        return buffer == null ? 0 : buffer.readableBytes();
    }

    /** Gives the finished packets to the caller; null if there are none. */
    public @Nullable ByteBuf take() {
        ByteBuf packets = buffer;
        if (packets != null) {
            dropUnfinished(packets);
            firstBytes = Math.min(MOST_FIRST_BYTES, Math.max(LEAST_BYTES, 2 * packets.readableBytes()));
        }
        buffer = null;
        return packets;
    }

    private void dropUnfinished(ByteBuf packets) {
        if (start >= 0) {
            packets.writerIndex(start);
            start = -1;
        }
    }
}
