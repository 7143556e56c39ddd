package io.shardline.server.client;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.EventExecutor;
import io.shardline.server.backend.Transport;
import io.shardline.server.execute.Services;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Accepts MySQL clients. Their connections close with the event loops. */
public final class Listener implements AutoCloseable {
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(128 << 10, 256 << 10);

    private final IdentityHashMap<EventExecutor, Set<ClientConnection>> clientsByLoop = new IdentityHashMap<>();
    private final Channel channel;

    @SuppressWarnings("FutureReturnValueIgnored") // The checks end with their loops.
    public Listener(InetSocketAddress address, EventLoopGroup loops, Services services) {
        for (EventExecutor loop : loops) {
            Set<ClientConnection> clients = new HashSet<>();
            clientsByLoop.put(loop, clients);
            loop.scheduleWithFixedDelay(
                    () -> List.copyOf(clients).forEach(ClientConnection::checkTimeouts), 1, 1, TimeUnit.SECONDS);
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(Transport.listener())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, UNSENT_BYTES)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel accepted) {
                        serve(accepted, services);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new UncheckedIOException(
                    "cannot listen on " + address.getHostString() + ":" + address.getPort() + ": "
                            + bound.cause().getMessage(),
                    new IOException(bound.cause()));
        }
        this.channel = bound.channel();
    }

    private void serve(SocketChannel accepted, Services services) {
        Set<ClientConnection> clients = Objects.requireNonNull(clientsByLoop.get(accepted.eventLoop()));
        ClientConnection client = new ClientConnection(services, accepted);
        clients.add(client);
        accepted.closeFuture().addListener(closed -> clients.remove(client));
        accepted.pipeline().addLast(client);
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) channel.localAddress();
    }

    @Override
    public void close() {
        channel.close().awaitUninterruptibly();
    }
}
