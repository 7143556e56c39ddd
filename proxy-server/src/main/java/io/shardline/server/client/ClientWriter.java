package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.shardline.protocol.Capability;
import io.shardline.protocol.ColumnDefinition;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.PacketWriter;
import io.shardline.protocol.SqlException;
import io.shardline.server.backend.Outbox;
import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes packets to a client, in the forms that its capabilities ask for. A small reply leaves in one system call. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class ClientWriter {
    private static final int FLUSH_BYTES = 64 << 10;
    private static final int LOCAL_INFILE_HEADER = 0xFB;

    private final Channel channel;
    private final PacketWriter packets;
    private final Outbox outbox;
    private final Runnable takePackets;
    private @Nullable Upload upload;
    private boolean deprecatesEof;
    private @Nullable Runnable onReady;
    private long flushes;

    /** @param takePackets has the connection look at the packets that are waiting */
    ClientWriter(Channel channel, Runnable takePackets) {
        this.takePackets = takePackets;
        this.channel = channel;
        this.packets = new PacketWriter(channel.alloc());
        this.outbox = new Outbox(channel, packets);
    }

    void setCapabilities(int capabilities) {
        deprecatesEof = (capabilities & Capability.DEPRECATE_EOF) != 0;
    }

    /** Starts the reply to the packet with this sequence id. */
    void replyTo(int sequence) {
        packets.setSequence(sequence + 1);
    }

    /** Lends the buffer for one payload, until {@link #end}. */
    ByteBuf begin() {
        return packets.begin();
    }

    void end() {
        packets.end();
        if (packets.pendingBytes() >= FLUSH_BYTES) {
            flushes++;
            outbox.sendNow();
        }
    }

    void ok(OkPacket ok, int status) {
        ok.write(begin(), OkPacket.HEADER, status);
        end();
    }

    /** Ends rows, or a reply that is only an EOF. */
    void eof(OkPacket ok, int status) {
        if (deprecatesEof) {
            ok.write(begin(), OkPacket.EOF_HEADER, status);
        } else {
            ok.writeEof(begin(), status);
        }
        end();
    }

    void error(SqlException error, Charset encoding) {
        error.write(begin(), encoding);
        end();
    }

    void definitions(List<ColumnDefinition> columns) {
        for (ColumnDefinition column : columns) {
            column.write(begin());
            end();
        }
    }

    void endDefinitions(int status) {
        if (!deprecatesEof) {
            eof(OkPacket.EMPTY, status);
        }
    }

    Upload requestFile(byte[] name) {
        begin().writeByte(LOCAL_INFILE_HEADER).writeBytes(name);
        end();
        flush();
        upload = new Upload(packets.sequence(), takePackets);
        return upload;
    }

    /** The last file that the running command has asked for. */
    @Nullable
    Upload upload() {
        return upload;
    }

    void forgetUpload() {
        upload = null;
    }

    void flush() {
        outbox.sendSoon();
    }

    /** Sends what was written, and then closes the connection. */
    void flushAndClose() {
        ByteBuf bytes = packets.take();
        channel.writeAndFlush(bytes == null ? Unpooled.EMPTY_BUFFER : bytes).addListener(sent -> channel.close());
    }

    boolean isReady() {
        return channel.isWritable();
    }

    boolean isClosed() {
        return !channel.isActive();
    }

    void whenReady(Runnable action) {
        onReady = action;
    }

    void becameWritable() {
        Runnable action = onReady;
        onReady = null;
        if (action != null) {
            action.run();
        }
    }

    /** A number that changes whenever a client that is behind takes some of its reply. */
    long progress() {
        return flushes + channel.bytesBeforeWritable();
    }
}
