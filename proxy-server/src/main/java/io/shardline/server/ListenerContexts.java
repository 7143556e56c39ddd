package io.shardline.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.shardline.config.ListenerTls;
import io.shardline.config.RulesException;
import javax.net.ssl.SSLException;

/** Loads the certificate and key that clients are offered. */
final class ListenerContexts {
    private static final int HANDSHAKE_ROUNDS = 4;

    private ListenerContexts() {}

    static SslContext load(ListenerTls files) {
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
