package io.shardline.server.access;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.shardline.config.Daemons;
import io.shardline.config.ListenerTls;
import io.shardline.config.RulesException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate and key that clients are offered. Renewed files are noticed within a second. */
public final class ListenerContexts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ListenerContexts.class);
    private static final int HANDSHAKE_ROUNDS = 4;
    private static final long POLL_MILLIS = 500;

    /** @param seen the files' contents when they were last tried, which may have been in vain */
    private record Loaded(ListenerTls files, HashCode seen, SslContext context) {}

    private final ScheduledExecutorService watcher = Daemons.scheduler("shardline-certificates");
    private volatile @Nullable Loaded loaded;

    @SuppressWarnings("FutureReturnValueIgnored") // The task ends with its thread.
    public ListenerContexts() {
        watcher.scheduleWithFixedDelay(this::renew, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Throws {@link RulesException} if the files cannot be used. */
    public static void check(@Nullable ListenerTls files) {
        if (files != null) {
            load(files);
        }
    }

    /** Follows the rules, in which null stands for no TLS. */
    public synchronized void use(@Nullable ListenerTls files) {
        Loaded before = loaded;
        if (files == null) {
            loaded = null;
        } else if (before == null || !before.files().equals(files)) {
            loaded = new Loaded(files, contents(files), load(files));
        }
    }

    public @Nullable SslContext current() {
        Loaded now = loaded;
        return now == null ? null : now.context();
    }

    private synchronized void renew() {
        Loaded before = loaded;
        if (before == null) {
            return;
        }
        HashCode seen = contents(before.files());
        if (seen.equals(before.seen())) {
            return;
        }
        try {
            loaded = new Loaded(before.files(), seen, load(before.files()));
            LOG.info(
                    "New clients are offered the renewed certificate in {}",
                    before.files().certificate());
        } catch (RulesException e) {
            // The two files are not replaced in one instant.
            loaded = new Loaded(before.files(), seen, before.context());
            LOG.warn("Keeping the previous certificate until its files change again: {}", e.getMessage());
        }
    }

    private static HashCode contents(ListenerTls files) {
        try {
            return Hashing.sha256()
                    .newHasher()
                    .putBytes(Files.readAllBytes(files.certificate()))
                    .putBytes(Files.readAllBytes(files.key()))
                    .hash();
        } catch (IOException unreadable) {
            // Loading them says what is wrong.
            return HashCode.fromInt(0);
        }
    }

    @Override
    public void close() {
        Daemons.stop(watcher);
    }

    private static SslContext load(ListenerTls files) {
        try {
            SslContext context = SslContextBuilder.forServer(
                            files.certificate().toFile(), files.key().toFile())
                    .build();
            if (!completesAHandshake(context)) {
                throw new RulesException("proxy.tls: the key in " + files.key()
                        + " does not belong to the certificate in " + files.certificate());
            }
            return context;
        } catch (SSLException | IllegalArgumentException e) {
            throw new RulesException(
                    "proxy.tls: " + e.getMessage()
                            + "; give a PEM certificate chain and an unencrypted PKCS#8 key (openssl pkcs8 -topk8 -nocrypt converts one)",
                    e);
        }
    }

    /** Nothing short of a handshake, here in memory, compares the key with the certificate. */
    private static boolean completesAHandshake(SslContext context) throws SSLException {
        EmbeddedChannel server = new EmbeddedChannel();
        server.pipeline().addLast(context.newHandler(server.alloc()));
        SslHandler trusting = SslContextBuilder.forClient()
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .endpointIdentificationAlgorithm(null)
                .build()
                .newHandler(server.alloc());
        EmbeddedChannel client = new EmbeddedChannel(trusting);
        try {
            for (int round = 0; round < HANDSHAKE_ROUNDS; round++) {
                pass(client, server);
                pass(server, client);
            }
            return trusting.handshakeFuture().isSuccess();
        } catch (DecoderException e) {
            return false;
        } finally {
            client.finishAndReleaseAll();
            server.finishAndReleaseAll();
        }
    }

    private static void pass(EmbeddedChannel from, EmbeddedChannel to) {
        for (ByteBuf bytes = from.readOutbound(); bytes != null; bytes = from.readOutbound()) {
            to.writeInbound(bytes);
        }
    }
}
