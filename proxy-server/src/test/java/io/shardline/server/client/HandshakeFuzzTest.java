package io.shardline.server.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.shardline.config.Rules;
import io.shardline.config.RulesParser;
import io.shardline.protocol.HandshakeResponse;
import io.shardline.protocol.PacketReader;
import io.shardline.protocol.SqlException;
import io.shardline.server.access.Logins;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A Jazzer target: no bytes log in as a user with a password, or break a login. The test replays its corpus. */
public final class HandshakeFuzzTest {
    private static final Rules RULES = RulesParser.parse("""
            users:
              open: {password: ""}
              plain: {password: "${SECRET}"}
              native: {password: "*00112233445566778899AABBCCDDEEFF00112233"}
              salted: {password: "$A$001$saltsaltsaltsaltsalt0123456789012345678901234567890123456789012"}
            servers: {db: {primary: "127.0.0.1:1", user: u, password: p}}
            databases: {shop: {shards: {s: {server: db, schema: s}}}}
            """, Map.of("SECRET", "not-in-any-seed"));

    private static final Logins LOGINS = new Logins(() -> RULES, Runnable::run);
    private static final AtomicInteger ADDRESSES = new AtomicInteger();

    public static void fuzzerTestOneInput(byte[] sent) {
        EmbeddedChannel channel = new EmbeddedChannel();
        ClientWriter writer = new ClientWriter(channel, () -> {});
        PacketReader reader = new PacketReader(Login.MAX_PACKET);
        // One address would soon be throttled.
        InetAddress from = InetAddresses.fromInteger(ADDRESSES.incrementAndGet());
        Login login = new Login(LOGINS, writer, from, Runnable::run);
        try {
            login.greet(1, "8.0.36", true);
            reader.add(Unpooled.wrappedBuffer(sent));
            Optional<HandshakeResponse> proven = Optional.empty();
            for (ByteBuf payload = reader.next(); payload != null; payload = reader.next()) {
                if (proven.isPresent()) {
                    proven = outcome(login.changeUser(proven.get().readChangeUser(payload)));
                } else if (!login.startsTls(payload)) {
                    proven = outcome(login.accept(payload));
                }
                proven.ifPresent(response -> assertThat(response.user()).isEqualTo("open"));
            }
        } catch (SqlException | IndexOutOfBoundsException refused) {
            // Either ends the connection with an error; the second stands for a packet that is cut short.
        } finally {
            reader.release();
            writer.flushAndClose();
            channel.finishAndReleaseAll();
        }
    }

    private static Optional<HandshakeResponse> outcome(CompletableFuture<Optional<HandshakeResponse>> step) {
        try {
            return step.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof SqlException refusal ? refusal : failure;
        }
    }

    static File[] corpus() {
        return new File("src/test/fuzz/handshake").listFiles();
    }

    @ParameterizedTest
    @MethodSource("corpus")
    void noSeedLogsInWithoutAPassword(File seed) throws IOException {
        fuzzerTestOneInput(Files.readAllBytes(seed.toPath()));
    }
}
