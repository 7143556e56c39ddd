package io.shardline.server.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.shardline.protocol.AuthPlugin;
import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.Greeting;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.protocol.ServerStatus;
import io.shardline.protocol.SqlException;
import io.shardline.protocol.Wire;
import io.shardline.server.access.Logins;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of authentication, at the start and for COM_CHANGE_USER. Each step borrows its payload, and
 * completes with the login once its password is proven, or with nothing while the client has more to send.
 */
final class Login {
    /** Room for the connection attributes that drivers send, which are some hundred bytes. */
    static final int MAX_PACKET = 32 << 10;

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
    private static final CompletableFuture<Optional<HandshakeResponse>> PENDING =
            CompletableFuture.completedFuture(Optional.empty());

    private enum Awaited {
        RESPONSE,
        SCRAMBLE,
        KEY_REQUEST_OR_PASSWORD,
        PASSWORD
    }

    private record Attempt(HandshakeResponse response, Logins.Claim claim, AuthPlugin method) {}

    private final Logins logins;
    private final ClientWriter writer;
    private final InetAddress address;
    private final Executor loop;
    private byte[] nonce = newNonce();
    private int offered;
    private boolean secure;
    private Awaited awaited = Awaited.RESPONSE;
    private @Nullable Attempt attempt;

    Login(Logins logins, ClientWriter writer, InetAddress address, Executor loop) {
        this.logins = logins;
        this.writer = writer;
        this.address = address;
        this.loop = loop;
    }

    void greet(long connectionId, String version, boolean offersTls) {
        offered = OFFERED | (offersTls ? Capability.SSL : 0);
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

    /** Whether the packet asks for TLS, which the caller must then start. */
    boolean startsTls(ByteBuf payload) {
        boolean asks = !secure
                && attempt == null
                && payload.readableBytes() == HandshakeResponse.SSL_REQUEST_LENGTH
                && (payload.getIntLE(payload.readerIndex()) & offered & Capability.SSL) != 0;
        secure |= asks;
        return asks;
    }

    boolean isSecure() {
        return secure;
    }

    CompletableFuture<Optional<HandshakeResponse>> accept(ByteBuf payload) {
        return switch (awaited) {
            case RESPONSE -> begin(HandshakeResponse.read(payload, offered), false);
            case SCRAMBLE -> checkScramble(ByteBufUtil.getBytes(payload));
            case KEY_REQUEST_OR_PASSWORD ->
                payload.readableBytes() == 1 && payload.getByte(payload.readerIndex()) == AuthPlugin.REQUEST_PUBLIC_KEY
                        ? sendKey()
                        : checkPassword(ByteBufUtil.getBytes(payload));
            case PASSWORD -> checkPassword(ByteBufUtil.getBytes(payload));
        };
    }

    CompletableFuture<Optional<HandshakeResponse>> changeUser(HandshakeResponse response) {
        // Drivers disagree on which nonce a change of user is signed with, so they get a new one.
        return begin(response, true);
    }

    private CompletableFuture<Optional<HandshakeResponse>> begin(HandshakeResponse response, boolean newNonce) {
        Logins.Claim claim = logins.claim(response.user(), address, loop);
        AuthPlugin own = AuthPlugin.named(response.plugin());
        boolean switches = response.has(Capability.PLUGIN_AUTH);
        AuthPlugin method =
                switches ? claim.method(Objects.requireNonNullElse(own, DEFAULT_PLUGIN), secure) : DEFAULT_PLUGIN;
        attempt = new Attempt(response, claim, method);
        // A client whose own method is not the greeting's may send no proof, and wait to be asked.
        boolean waits = method != DEFAULT_PLUGIN && response.authentication().length == 0;
        if (!switches || !(newNonce || method != own || waits)) {
            return checkScramble(response.authentication());
        }
        nonce = newNonce();
        ByteBuf out = writer.begin().writeByte(AuthPlugin.SWITCH_HEADER);
        Wire.writeTerminated(out, method.pluginName());
        out.writeBytes(nonce).writeByte(0);
        writer.end();
        awaited = Awaited.SCRAMBLE;
        return PENDING;
    }

    private CompletableFuture<Optional<HandshakeResponse>> checkScramble(byte[] sent) {
        Attempt current = Objects.requireNonNull(attempt);
        // Some clients send one NUL for an empty password.
        byte[] scramble = sent.length == 1 && sent[0] == 0 ? new byte[0] : sent;
        boolean given = scramble.length > 0;
        return current.claim().isScramble(current.method(), scramble, nonce).thenApply(right -> {
            if (right) {
                if (given && current.method() == AuthPlugin.CACHING_SHA2_PASSWORD) {
                    sendStatus(AuthPlugin.FAST_AUTHENTICATION_DONE);
                }
                return Optional.of(current.response());
            }
            if (!given || !current.claim().mayNeedPassword(current.method())) {
                throw denied(current, given);
            }
            sendStatus(AuthPlugin.FULL_AUTHENTICATION_NEEDED);
            awaited = secure ? Awaited.PASSWORD : Awaited.KEY_REQUEST_OR_PASSWORD;
            return Optional.empty();
        });
    }

    private void sendStatus(int status) {
        writer.begin().writeByte(AuthPlugin.MORE_DATA_HEADER).writeByte(status);
        writer.end();
    }

    private CompletableFuture<Optional<HandshakeResponse>> sendKey() {
        awaited = Awaited.PASSWORD;
        return logins.publicKey()
                .thenApplyAsync(
                        pem -> {
                            writer.begin()
                                    .writeByte(AuthPlugin.MORE_DATA_HEADER)
                                    .writeCharSequence(pem, StandardCharsets.US_ASCII);
                            writer.end();
                            return Optional.empty();
                        },
                        loop);
    }

    private CompletableFuture<Optional<HandshakeResponse>> checkPassword(byte[] sent) {
        Attempt current = Objects.requireNonNull(attempt);
        return current.claim().isPassword(sent, nonce, secure).thenApply(right -> {
            if (!right) {
                throw denied(current, true);
            }
            return Optional.of(current.response());
        });
    }

    private SqlException denied(Attempt failed, boolean withPassword) {
        return ErrorCode.ACCESS_DENIED.exception(
                failed.response().user(), address.getHostAddress(), withPassword ? "YES" : "NO");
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
