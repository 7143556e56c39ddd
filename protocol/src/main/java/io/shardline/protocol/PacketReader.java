package io.shardline.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** Cuts a byte stream into payloads, joining those that span several packets. Holds no buffer while it has no bytes. */
public final class PacketReader {
    static final int HEADER_LENGTH = 4;
    /** A packet of this length is continued by the next. */
    public static final int MAX_PACKET_LENGTH = 0xFFFFFF;

    private ByteBuf buffer = Unpooled.EMPTY_BUFFER;
    /** While a payload is lent, the buffer's indexes frame it, which is cheaper than a slice. These are its own. */
    private int lentEnd = -1;

    private int bufferEnd;
    private @Nullable CompositeByteBuf parts;
    private @Nullable ByteBuf joined;
    private long maxPayload;
    private int sequence;

    public PacketReader(long maxPayload) {
        this.maxPayload = maxPayload;
    }

    public void limitTo(long newMaxPayload) {
        maxPayload = newMaxPayload;
    }

    /** Takes {@code bytes}. */
    public void add(ByteBuf bytes) {
        takeBack();
        if (!buffer.isReadable()) {
            buffer.release();
            buffer = bytes;
            return;
        }
        try {
            if (buffer.refCnt() > 1 || buffer.maxWritableBytes() < bytes.readableBytes()) {
                // Others can see this buffer, or it cannot grow.
                ByteBuf own = bytes.alloc().buffer(buffer.readableBytes() + bytes.readableBytes());
                own.writeBytes(buffer);
                buffer.release();
                buffer = own;
            }
            buffer.discardSomeReadBytes().writeBytes(bytes);
        } finally {
            bytes.release();
        }
    }

    /**
     * Lends the next payload until the next call that changes the reader, or returns null if it has not fully arrived.
     *
     * @throws SqlException as soon as a header announces more than the limit
     */
    public @Nullable ByteBuf next() {
        takeBack();
        while (buffer.readableBytes() >= HEADER_LENGTH) {
            int header = buffer.getIntLE(buffer.readerIndex());
            int length = header & MAX_PACKET_LENGTH;
            sequence = header >>> 24;
            if ((parts == null ? 0L : parts.readableBytes()) + length > maxPayload) {
                throw ErrorCode.PACKET_TOO_LARGE.exception();
            }
            if (buffer.readableBytes() - HEADER_LENGTH < length) {
                return null;
            }
            buffer.skipBytes(HEADER_LENGTH);
            if (parts == null) {
                if (length < MAX_PACKET_LENGTH) {
                    bufferEnd = buffer.writerIndex();
                    lentEnd = buffer.readerIndex() + length;
                    return buffer.writerIndex(lentEnd);
                }
                parts = buffer.alloc().compositeBuffer(Integer.MAX_VALUE);
            }
            parts.addComponent(true, buffer.readRetainedSlice(length));
            if (length < MAX_PACKET_LENGTH) {
                joined = parts;
                parts = null;
                return joined;
            }
        }
        if (!buffer.isReadable()) {
            buffer.release();
            buffer = Unpooled.EMPTY_BUFFER;
        }
        return null;
    }

    /** The sequence id of the last header seen. */
    public int sequence() {
        return sequence;
    }

    public int unreadBytes() {
        return lentEnd < 0 ? buffer.readableBytes() : bufferEnd - lentEnd;
    }

    /** Gives the unread bytes to the caller, for when the stream goes on under TLS. */
    public ByteBuf takeUnread() {
        takeBack();
        ByteBuf unread = buffer;
        buffer = Unpooled.EMPTY_BUFFER;
        return unread;
    }

    public void release() {
        takeUnread().release();
        if (parts != null) {
            parts.release();
            parts = null;
        }
    }

    private void takeBack() {
        if (lentEnd >= 0) {
            buffer.setIndex(lentEnd, bufferEnd);
            lentEnd = -1;
        }
        if (joined != null) {
            joined.release();
            joined = null;
        }
    }
}
