package io.shardline.server.client;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.concurrent.EventExecutor;
import io.shardline.protocol.ErrorCode;
import io.shardline.server.backend.Transport;
import io.shardline.server.execute.Services;
import io.shardline.server.execute.SessionRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Accepts MySQL clients, and sees them out. */
public final class Listener implements AutoCloseable {
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);
    private static final Duration POLL = Duration.ofMillis(5);
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(128 << 10, 256 << 10);

    /** Clients that have not logged in, over all loops. */
    private static final int MAX_ARRIVING = 4096;

    /** One loop's. {@code arriving} has those that have not logged in, the oldest first. */
    private record Clients(Set<ClientConnection> all, Set<ClientConnection> arriving) {}

    private final IdentityHashMap<EventExecutor, Clients> clientsByLoop = new IdentityHashMap<>();
    private final SessionRegistry sessions;
    private final AtomicInteger connected = new AtomicInteger();
    private final Channel channel;

    @SuppressWarnings("FutureReturnValueIgnored") // The checks end with their loops.
    public Listener(InetSocketAddress address, EventLoopGroup loops, Services services, Entrance entrance) {
        this.sessions = services.sessions();
        for (EventExecutor loop : loops) {
            Set<ClientConnection> clients = new HashSet<>();
            clientsByLoop.put(loop, new Clients(clients, new LinkedHashSet<>()));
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
                        serve(accepted, services, entrance);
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

    private void serve(SocketChannel accepted, Services services, Entrance entrance) {
        Clients clients = Objects.requireNonNull(clientsByLoop.get(accepted.eventLoop()));
        boolean full =
                connected.get() >= services.newest().get().rules().proxy().maxConnections();
        if (full || clients.arriving().size() >= MAX_ARRIVING / clientsByLoop.size()) {
            if (clients.arriving().isEmpty()) {
                refuse(accepted);
                return;
            }
            // Otherwise connections that never log in could keep out those that would.
            ClientConnection oldest = clients.arriving().iterator().next();
            clients.arriving().remove(oldest);
            oldest.hangUp(ErrorCode.TOO_MANY_CONNECTIONS.exception());
        }
        ClientConnection client = new ClientConnection(services, entrance, accepted, clients.arriving()::remove);
        clients.all().add(client);
        clients.arriving().add(client);
        connected.incrementAndGet();
        accepted.closeFuture().addListener(closed -> {
            clients.all().remove(client);
            clients.arriving().remove(client);
            connected.decrementAndGet();
        });
        accepted.pipeline().addLast(client);
    }

    /** The error takes the greeting's place. */
    private static void refuse(SocketChannel accepted) {
        ClientWriter writer = new ClientWriter(accepted, () -> {});
        writer.error(ErrorCode.TOO_MANY_CONNECTIONS.exception(), StandardCharsets.UTF_8);
        writer.flushAndClose();
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) channel.localAddress();
    }

    /** Takes no new clients, and lets each present one finish its statement or transaction, for up to {@code limit}. */
    public void drain(Duration limit) {
        dismiss(ClientConnection::leave, limit);
    }

    /** Disconnects every client. Commits that are under way get a moment to finish. */
    @Override
    public void close() {
        dismiss(ClientConnection::disconnect, CLOSE_LIMIT);
    }

    private void dismiss(Consumer<ClientConnection> how, Duration limit) {
        channel.close().awaitUninterruptibly();
        clientsByLoop.forEach(
                (loop, clients) -> loop.execute(() -> List.copyOf(clients.all()).forEach(how)));
        long deadline = System.nanoTime() + limit.toNanos();
        while ((connected.get() > 0 || sessions.size() > 0) && deadline - System.nanoTime() > 0) {
            Uninterruptibles.sleepUninterruptibly(POLL);
        }
    }
}
