package io.shardline.server.backend;

import io.netty.buffer.ByteBuf;
import io.netty.handler.ssl.SslHandler;
import io.shardline.protocol.AuthPlugin;
import io.shardline.protocol.Capability;
import io.shardline.protocol.CharacterSet;
import io.shardline.protocol.ErrorCode;
import io.shardline.protocol.Greeting;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.protocol.OkPacket;
import io.shardline.protocol.PasswordKey;
import io.shardline.protocol.SqlException;
import io.shardline.protocol.Wire;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The client's side of the handshake. */
final class LoginExchange extends Exchange<Greeting> {
    private static final int REQUIRED = Capability.PROTOCOL_41 | Capability.PLUGIN_AUTH | Capability.DEPRECATE_EOF;

    private final BackendConnection connection;
    private final @Nullable SslHandler tls;
    private final @Nullable String pinnedKey;
    private final String password;
    private @Nullable Greeting greeting;
    private byte[] nonce = {};
    private boolean awaitingKey;

    LoginExchange(BackendConnection connection, @Nullable SslHandler tls, @Nullable String pinnedKey) {
        this.connection = connection;
        this.tls = tls;
        this.pinnedKey = pinnedKey;
        this.password = connection.endpoint().password().value();
    }

    @Override
    @Nullable
    Greeting accept(ByteBuf payload) {
        if (greeting == null) {
            greeting = Greeting.read(payload);
            respond(greeting);
            return null;
        }
        switch (payload.readUnsignedByte()) {
            case OkPacket.HEADER -> {
                return greeting;
            }
            case AuthPlugin.SWITCH_HEADER -> switchPlugin(payload);
            case AuthPlugin.MORE_DATA_HEADER -> continueCachingSha2(payload);
            default -> throw ErrorCode.BAD_HANDSHAKE.exception();
        }
        return null;
    }

    private void respond(Greeting offer) {
        if ((offer.capabilities() & REQUIRED) != REQUIRED) {
            throw failure("its version, " + offer.version() + ", is too old");
        }
        if (tls != null && (offer.capabilities() & Capability.SSL) == 0) {
            throw failure("the rules ask for TLS, which it does not offer");
        }
        nonce = offer.nonce();
        AuthPlugin plugin = Objects.requireNonNullElse(AuthPlugin.named(offer.plugin()), AuthPlugin.NATIVE_PASSWORD);
        HandshakeResponse response = new HandshakeResponse(
                Capability.BASE
                        | Capability.MULTI_RESULTS
                        | (tls == null ? 0 : Capability.SSL)
                        | (connection.counting() == RowCounting.MATCHED ? Capability.FOUND_ROWS : 0),
                CharacterSet.UTF8MB4.defaultCollationId(),
                connection.endpoint().user(),
                plugin.scramble(password, nonce),
                "",
                plugin.pluginName());
        if (tls == null) {
            connection.answer(1, response::write);
        } else {
            connection.answer(1, response::writeSslRequest);
            connection.startTls(tls);
            connection.answer(2, response::write);
        }
    }

    private void switchPlugin(ByteBuf payload) {
        String name = Wire.readTerminatedText(payload);
        AuthPlugin plugin = AuthPlugin.named(name);
        if (plugin == null) {
            throw failure("its account uses " + name + ", not mysql_native_password or caching_sha2_password");
        }
        nonce = Wire.readBytes(payload, Greeting.NONCE_LENGTH);
        send(plugin.scramble(password, nonce));
    }

    private void continueCachingSha2(ByteBuf payload) {
        if (awaitingKey) {
            sendEncrypted(payload.toString(StandardCharsets.US_ASCII));
        } else if (Wire.peek(payload) != AuthPlugin.FULL_AUTHENTICATION_NEEDED) {
            return;
        } else if (tls != null) {
            send(AuthPlugin.clearPassword(password));
        } else if (pinnedKey != null) {
            sendEncrypted(pinnedKey);
        } else {
            awaitingKey = true;
            send(new byte[] {AuthPlugin.REQUEST_PUBLIC_KEY});
        }
    }

    private void sendEncrypted(String publicKey) {
        try {
            send(PasswordKey.encrypt(password, nonce, publicKey));
        } catch (GeneralSecurityException | IllegalArgumentException e) {
            throw failure("its RSA public key is unusable: " + e.getMessage());
        }
    }

    private void send(byte[] data) {
        connection.answer(1, out -> out.writeBytes(data));
    }

    private SqlException failure(String reason) {
        return ErrorCode.SERVER_UNAVAILABLE.exception(connection.endpoint(), reason);
    }
}
