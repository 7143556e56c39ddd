package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.shardline.protocol.Command;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.PacketReader;
import io.shardline.protocol.SqlException;
import io.shardline.server.access.Places;
import io.shardline.server.backend.Failures;
import io.shardline.server.execute.Services;
import io.shardline.server.session.Client;
import io.shardline.server.session.Generation;
import io.shardline.server.session.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's connection: takes its packets one command at a time, and keeps pipelined ones waiting in order. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome is written to the client, or closes the channel.
final class ClientConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnection.class);

    /** Reading goes on during a command, to notice a client that leaves, until this much is waiting. */
    private static final int MAX_WAITING_BYTES = 256 << 10;

    private final Services services;
    private final Entrance entrance;
    private final Consumer<ClientConnection> onLogin;
    private final SocketChannel channel;
    private final long id;
    private final InetAddress address;
    private final PacketReader reader = new PacketReader(Login.MAX_PACKET);
    private final ClientWriter writer;
    private final Login login;
    private final Timeouts timeouts = new Timeouts();
    private @Nullable SslContext offeredTls;
    /** Null until the client has logged in, and while it changes user. */
    private @Nullable Commands commands;

    /** Where this connection counts against its user's max-connections. */
    private @Nullable Places seat;

    private boolean busy;
    private boolean dispatching;
    private boolean closing;
    private boolean leaving;

    ClientConnection(Services services, Entrance entrance, SocketChannel channel, Consumer<ClientConnection> onLogin) {
        this.entrance = entrance;
        this.onLogin = onLogin;
        this.services = services;
        this.channel = channel;
        this.id = services.sessions().newConnectionId();
        this.address = channel.remoteAddress().getAddress();
        this.writer = new ClientWriter(channel, this::dispatch);
        this.login = new Login(entrance.logins(), writer, address, channel.eventLoop());
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        services.metrics().clientConnected();
        Generation generation = services.newest().get();
        offeredTls = entrance.tls().current();
        login.greet(
                id,
                Objects.requireNonNullElse(
                        generation.rules().proxy().serverVersion(),
                        generation.flavor().greetingVersion()),
                offeredTls != null);
        writer.flush();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        reader.add((ByteBuf) bytes);
        if (closing) {
            reader.release();
            return;
        }
        if (commands != null) {
            timeouts.reset();
        }
        dispatch();
    }

    /** Starts waiting commands until one has to wait itself. Commands that finish at once share one flush. */
    private void dispatch() {
        if (dispatching) {
            return;
        }
        dispatching = true;
        try {
            while (!closing && takesPackets()) {
                ByteBuf payload = reader.next();
                if (payload == null) {
                    break;
                }
                writer.replyTo(reader.sequence());
                accept(payload);
            }
            writer.flush();
        } catch (RuntimeException e) {
            hangUp(e);
        } finally {
            dispatching = false;
        }
        if (leaving
                && !busy
                && !closing
                && reader.unreadBytes() == 0
                && (commands == null || !commands.session().transactions().isActive())) {
            closing = true;
            writer.flushAndClose();
        }
        boolean full =
                !takesPackets() && reader.unreadBytes() > (commands == null ? Login.MAX_PACKET : MAX_WAITING_BYTES);
        if (channel.config().isAutoRead() == full) {
            channel.config().setAutoRead(!full);
        }
    }

    private boolean takesPackets() {
        return busy ? awaitsFile() : channel.isWritable();
    }

    private boolean awaitsFile() {
        Upload upload = writer.upload();
        return upload != null && upload.wantsPackets();
    }

    private void accept(ByteBuf payload) {
        Upload upload = writer.upload();
        if (upload != null) {
            upload.accept(payload, reader.sequence());
            return;
        }
        Commands current = commands;
        if (current == null) {
            continueLogin(payload);
            return;
        }
        int command = payload.isReadable() ? payload.readUnsignedByte() : -1;
        switch (command) {
            case Command.QUIT -> {
                leaveSeat();
                closing = true;
                writer.flushAndClose();
            }
            case Command.CHANGE_USER -> {
                HandshakeResponse response = current.session().client().login().readChangeUser(payload);
                leaveSeat();
                replaceSession(current, () -> login.changeUser(response));
            }
            case Command.RESET_CONNECTION -> {
                Session session = current.session();
                String database = Objects.requireNonNullElse(session.context().database(), "");
                HandshakeResponse again = session.client().login().withDatabase(database);
                replaceSession(current, () -> CompletableFuture.completedFuture(Optional.of(again)));
            }
            default -> run(current, command, payload);
        }
    }

    private void continueLogin(ByteBuf payload) {
        if (offeredTls != null && login.startsTls(payload)) {
            channel.pipeline().addFirst(offeredTls.newHandler(channel.alloc()));
            offeredTls = null;
            // The start of the TLS handshake may have come in the same read.
            channel.pipeline().fireChannelRead(reader.takeUnread());
        } else {
            await(login.accept(payload));
        }
    }

    private void replaceSession(Commands old, Supplier<CompletableFuture<Optional<HandshakeResponse>>> step) {
        commands = null;
        await(old.close().thenCompose(closed -> step.get()));
    }

    /** Takes no packet until this step of a login is done. */
    private void await(CompletableFuture<Optional<HandshakeResponse>> step) {
        busy = true;
        step.thenAccept(proven -> proven.filter(response -> !closing).ifPresent(this::start))
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        hangUp(failure);
                    }
                    finished();
                });
    }

    private void start(HandshakeResponse proven) {
        Client client = new Client(id, address, login.isSecure(), proven, channel.eventLoop());
        if (seat == null) {
            int limit = client.userIn(services.newest().get().rules()).limits().connections();
            Places seats = entrance.shares().connections(proven.user());
            if (!seats.tryTake(limit)) {
                throw ErrorCode.USER_LIMIT_REACHED.exception(proven.user(), "max-connections", limit);
            }
            seat = seats;
        }
        writer.setCapabilities(proven.capabilities());
        commands = new Commands(services, entrance.shares(), client, writer, channel::close);
        reader.limitTo(Commands.maxPacket(commands.session()));
        onLogin.accept(this);
        writer.ok(OkPacket.EMPTY, commands.session().status());
    }

    private void leaveSeat() {
        if (seat != null) {
            seat.release(0);
            seat = null;
        }
    }

    private void run(Commands current, int command, ByteBuf payload) {
        busy = true;
        CompletableFuture<?> reply;
        try {
            reply = current.run(command, payload);
        } catch (RuntimeException e) {
            reply = CompletableFuture.failedFuture(asError(e));
        }
        reply.whenComplete((written, failure) -> {
            current.ended(failure);
            Upload upload = writer.upload();
            if (failure == null) {
                finished();
            } else if (upload == null) {
                fail(current.session(), failure);
            } else {
                upload.discardRest().whenComplete((discarded, lost) -> fail(current.session(), failure));
            }
        });
    }

    private void fail(Session session, Throwable failure) {
        SqlException error = Failures.toError(failure);
        session.history().failed(error);
        writer.error(error, session.resultEncoding());
        finished();
    }

    private void finished() {
        writer.forgetUpload();
        busy = false;
        if (commands != null) {
            timeouts.reset();
        }
        if (channel.isActive()) {
            dispatch();
        } else {
            closeSession();
        }
    }

    void hangUp(Throwable failure) {
        closing = true;
        leaveSeat();
        writer.replyTo(reader.sequence());
        writer.error(asError(failure), StandardCharsets.UTF_8);
        writer.flushAndClose();
    }

    private static SqlException asError(Throwable failure) {
        return failure instanceof IndexOutOfBoundsException
                ? ErrorCode.MALFORMED_PACKET.exception()
                : Failures.toError(failure);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            // Netty reports this in the middle of a flush, which may be in the middle of our own writing.
            channel.eventLoop().execute(() -> {
                writer.becameWritable();
                dispatch();
            });
        }
    }

    /** Closes the connection as soon as it is between transactions, with every reply sent. */
    void leave() {
        leaving = true;
        dispatch();
    }

    void disconnect() {
        channel.close();
    }

    /** Called once a second. */
    void checkTimeouts() {
        if (timeouts.tick(commands == null ? null : commands.session(), busy, awaitsFile(), writer) || isRevoked()) {
            channel.close();
        }
    }

    /** A client that the rules no longer admit must not keep its statement, transaction and locks. */
    private boolean isRevoked() {
        Generation newest = services.newest().get();
        if (commands == null || newest.isSameAs(commands.session().generation())) {
            return false;
        }
        try {
            commands.session().client().userIn(newest.rules());
            return false;
        } catch (SqlException denied) {
            LOG.info("Closing client {} after a rules edit: {}", id, denied.getMessage());
            return true;
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException || cause.getCause() instanceof IOException) {
            LOG.debug("Lost client {} at {}", id, address.getHostAddress(), cause);
        } else {
            LOG.error("Closing client {} at {}", id, address.getHostAddress(), cause);
        }
        channel.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        services.metrics().clientDisconnected();
        closing = true;
        reader.release();
        if (!busy) {
            closeSession();
        } else if (commands != null) {
            commands.abandon();
            Upload upload = writer.upload();
            if (upload != null) {
                upload.abandon();
            }
            writer.becameWritable();
        }
    }

    private void closeSession() {
        leaveSeat();
        // On a closed channel, this only frees the unsent reply.
        writer.flush();
        if (commands != null) {
            commands.close();
            commands = null;
        }
    }
}
