package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.config.UserRule;
import io.shardline.protocol.AuthPlugin;
import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.Greeting;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.Wire;
import io.shardline.server.session.Generation;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of authentication, at the start and for COM_CHANGE_USER. The proxy knows its users' passwords, so
 * caching_sha2_password always takes its fast path. Every method borrows its payload.
 */
final class Login {
    private static final int OFFERED = Capability.BASE
            | Capability.FOUND_ROWS
            | Capability.CONNECT_WITH_DB
            | Capability.LOCAL_FILES
            | Capability.IGNORE_SPACE
            | Capability.INTERACTIVE
            | Capability.MULTI_STATEMENTS
            | Capability.MULTI_RESULTS
            | Capability.PS_MULTI_RESULTS
            | Capability.CONNECT_ATTRS;
    private static final AuthPlugin DEFAULT_PLUGIN = AuthPlugin.NATIVE_PASSWORD;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final ClientWriter writer;
    private final String host;
    private byte[] nonce = newNonce();
    private int offered;
    /** A login that waits for the client's answer to a switch of method. */
    private @Nullable HandshakeResponse challenged;

    private AuthPlugin challengePlugin = DEFAULT_PLUGIN;

    Login(ClientWriter writer, String host) {
        this.writer = writer;
        this.host = host;
    }

    void greet(long connectionId, Generation generation) {
        offered = OFFERED | (generation.tls() == null ? 0 : Capability.SSL);
        String version = Objects.requireNonNullElse(
                generation.rules().proxy().serverVersion(), generation.flavor().greetingVersion());
        new Greeting(
                        version,
                        connectionId,
                        nonce,
                        offered,
                        CharacterSet.UTF8MB4.defaultCollationId(),
                        ServerStatus.AUTOCOMMIT,
                        DEFAULT_PLUGIN.pluginName())
                .write(writer.begin());
        writer.end();
    }

    boolean asksForTls(ByteBuf payload) {
        return challenged == null
                && payload.readableBytes() == HandshakeResponse.SSL_REQUEST_LENGTH
                && (payload.getIntLE(payload.readerIndex()) & offered & Capability.SSL) != 0;
    }

    /** Takes the client's next packet. Returns the login once its password is proven, and null while more is needed. */
    @Nullable
    HandshakeResponse accept(ByteBuf payload, Generation generation) {
        HandshakeResponse response = challenged;
        if (response != null) {
            challenged = null;
            return verify(response, challengePlugin, ByteBufUtil.getBytes(payload), generation);
        }
        response = HandshakeResponse.read(payload, offered);
        AuthPlugin plugin = AuthPlugin.named(response.plugin());
        // A client whose own method is not the greeting's may send no proof, and wait to be asked.
        if (plugin == null || (plugin != DEFAULT_PLUGIN && response.authentication().length == 0)) {
            challenge(response);
            return null;
        }
        return verify(response, plugin, response.authentication(), generation);
    }

    /** Starts a change of user. Returns as {@link #accept} does. */
    @Nullable
    HandshakeResponse changeUser(HandshakeResponse response, Generation generation) {
        if (!response.has(Capability.PLUGIN_AUTH)) {
            return verify(response, DEFAULT_PLUGIN, response.authentication(), generation);
        }
        // Drivers disagree on which nonce a change of user is signed with, so they get a new one.
        challenge(response);
        return null;
    }

    private void challenge(HandshakeResponse response) {
        challenged = response;
        challengePlugin = Objects.requireNonNullElse(AuthPlugin.named(response.plugin()), DEFAULT_PLUGIN);
        nonce = newNonce();
        ByteBuf out = writer.begin().writeByte(AuthPlugin.SWITCH_HEADER);
        Wire.writeTerminated(out, challengePlugin.pluginName());
        out.writeBytes(nonce).writeByte(0);
        writer.end();
    }

    private HandshakeResponse verify(
            HandshakeResponse response, AuthPlugin plugin, byte[] proof, Generation generation) {
        UserRule user = generation.rules().users().get(response.user());
        // Some clients send one NUL for an empty password.
        byte[] given = proof.length == 1 && proof[0] == 0 ? new byte[0] : proof;
        // An unknown user costs the same work as a known one.
        byte[] expected =
                plugin.scramble(user == null ? response.user() : user.password().value(), nonce);
        if (!MessageDigest.isEqual(expected, given) || user == null) {
            throw ErrorCode.ACCESS_DENIED.exception(response.user(), host, given.length == 0 ? "NO" : "YES");
        }
        if (plugin == AuthPlugin.CACHING_SHA2_PASSWORD && given.length > 0) {
            writer.begin().writeByte(AuthPlugin.MORE_DATA_HEADER).writeByte(AuthPlugin.FAST_AUTHENTICATION_DONE);
            writer.end();
        }
        return response;
    }

    /** Printable, since some drivers read it as a string. */
    private static byte[] newNonce() {
        byte[] nonce = new byte[Greeting.NONCE_LENGTH];
        RANDOM.nextBytes(nonce);
        for (int i = 0; i < nonce.length; i++) {
            nonce[i] = (byte) ('0' + (nonce[i] & 0x3F));
        }
        return nonce;
    }
}
