package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.shardline.protocol.PacketWriter;

/**
 * Sends a channel's packets at the end of the event loop's turn. A send wakes its receiver, which may take the loop's
 * core and leave its caches cold, so all that is ready is worked through first.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
public final class Outbox implements Runnable {
    private final Channel channel;
    private final PacketWriter packets;
    private boolean scheduled;

    public Outbox(Channel channel, PacketWriter packets) {
        this.channel = channel;
        this.packets = packets;
    }

    public void sendSoon() {
        if (!scheduled && packets.pendingBytes() > 0) {
            scheduled = true;
            channel.eventLoop().execute(this);
        }
    }

    /** On a closed channel, this only frees the packets. */
    public void sendNow() {
        ByteBuf bytes = packets.take();
        if (bytes != null) {
            channel.writeAndFlush(bytes, channel.voidPromise());
        }
    }

    @Override
    public void run() {
        scheduled = false;
        sendNow();
    }
}
