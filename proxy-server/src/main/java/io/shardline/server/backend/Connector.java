package io.shardline.server.backend;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.shardline.config.BackendTls;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.Greeting;
import io.shardline.protocol.SqlException;
import io.shardline.server.control.ServerIdentity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens connections to one endpoint: resolve, connect, log in, set the baseline, check the server's identity. */
final class Connector {
    private static final int TIMEOUT_SECONDS = 5;
    /** For the server, for each account, and for this account. */
    private static final Set<Integer> TOO_MANY_CONNECTIONS = Set.of(1040, 1203, 1226);
    /** The proxy runs transactions and times slow clients itself; a merge may leave one input unread for long. */
    private static final String BASELINE = "SET autocommit = 1, completion_type = 0, net_write_timeout = 86400";

    private record Destination(
            InetSocketAddress address,
            @Nullable SslContext tls,
            @Nullable String pinnedKey) {}

    private final Endpoint endpoint;
    private final Executor workers;
    private @Nullable SslContext tlsContext;
    /** The file of trusted certificates as that context has it. */
    private byte[] trusted = {};

    Connector(Endpoint endpoint, Executor workers) {
        this.endpoint = endpoint;
        this.workers = workers;
    }

    CompletableFuture<BackendConnection> open(Pool pool, EventLoop loop, RowCounting counting) {
        return CompletableFuture.supplyAsync(this::resolve, workers)
                .whenCompleteAsync((destination, failure) -> {}, loop)
                .thenCompose(destination -> connect(destination, pool, loop, counting));
    }

    private Destination resolve() {
        try {
            Path key = endpoint.tls().serverPublicKey();
            return new Destination(
                    new InetSocketAddress(
                            InetAddress.getByName(endpoint.address().host()),
                            endpoint.address().port()),
                    tlsContext(),
                    key == null ? null : Files.readString(key));
        } catch (IOException | IllegalArgumentException e) {
            throw unavailable(e.toString());
        }
    }

    private synchronized @Nullable SslContext tlsContext() throws IOException {
        BackendTls tls = endpoint.tls();
        byte[] onDisk = tls.ca() == null ? trusted : Files.readAllBytes(tls.ca());
        if ((tlsContext == null || !Arrays.equals(onDisk, trusted)) && tls.mode() != BackendTls.Mode.DISABLED) {
            SslContextBuilder builder = SslContextBuilder.forClient()
                    .endpointIdentificationAlgorithm(tls.mode() == BackendTls.Mode.VERIFY_IDENTITY ? "HTTPS" : null);
            if (tls.mode() == BackendTls.Mode.REQUIRED) {
                builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
            } else if (tls.ca() != null) {
                builder.trustManager(new ByteArrayInputStream(onDisk));
            }
            tlsContext = builder.build();
            trusted = onDisk;
        }
        return tlsContext;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private CompletableFuture<BackendConnection> connect(
            Destination destination, Pool pool, EventLoop loop, RowCounting counting) {
        ChannelFuture connecting = new Bootstrap()
                .group(loop)
                .channel(Transport.socket())
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(destination.address());
        Channel channel = connecting.channel();
        BackendConnection connection = new BackendConnection(channel, pool, counting);
        channel.pipeline().removeFirst();
        channel.pipeline().addLast(connection);
        SslHandler tls = destination.tls() == null
                ? null
                : destination
                        .tls()
                        .newHandler(
                                channel.alloc(),
                                endpoint.address().host(),
                                endpoint.address().port());
        CompletableFuture<Greeting> login =
                connection.await(new LoginExchange(connection, tls, destination.pinnedKey()));
        connecting.addListener(result -> {
            if (!result.isSuccess()) {
                connection.fail(unavailable(String.valueOf(result.cause().getMessage())));
            }
        });
        Future<?> deadline = loop.schedule(
                () -> connection.fail(unavailable("no answer within " + TIMEOUT_SECONDS + " s")),
                TIMEOUT_SECONDS,
                TimeUnit.SECONDS);
        return login.thenCompose(greeting -> initialise(connection, greeting)).handle((ready, failure) -> {
            deadline.cancel(false);
            if (failure == null) {
                return connection;
            }
            SqlException error = Failures.toError(failure);
            connection.fail(error);
            if (TOO_MANY_CONNECTIONS.contains(error.code())) {
                throw ErrorCode.SERVER_FULL.exception(endpoint);
            }
            // A backend's "access denied" must not reach a client as if it were about the client's login.
            throw error.is(ErrorCode.SERVER_UNAVAILABLE) ? error : unavailable(error.getMessage());
        });
    }

    private CompletableFuture<Void> initialise(BackendConnection connection, Greeting greeting) {
        CompletableFuture<?> baseline = connection.queue(BASELINE);
        CompletableFuture<CollectedRows> facts =
                connection.select("SELECT @@wait_timeout, (" + ServerIdentity.QUERY + ")");
        connection.flush();
        return baseline.thenCompose(ok -> facts).thenAccept(rows -> {
            ServerIdentity.verify(endpoint.server(), endpoint.address(), rows.text(0, 1, StandardCharsets.UTF_8));
            long waitTimeout = TimeUnit.SECONDS.toNanos(Long.parseLong(rows.text(0, 0)));
            connection.loggedIn(greeting.connectionId(), waitTimeout / 2);
        });
    }

    private SqlException unavailable(String reason) {
        return ErrorCode.SERVER_UNAVAILABLE.exception(endpoint, reason);
    }
}
