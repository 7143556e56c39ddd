package io.shardline.config;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.ClientBuilder;
import io.grpc.netty.GrpcSslContexts;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One etcd endpoint, as blocking calls with a time limit: jetcd's own wait for as long as etcd is down. */
final class EtcdMember implements AutoCloseable {
    private static final long TIMEOUT_SECONDS = 3;

    /** gRPC waits up to two minutes between attempts to reconnect. A new client tries at once, with fresh PEM files. */
    private static final int FAILURES_PER_CLIENT = 4;

    private final URI endpoint;
    private final EtcdAccess access;
    private @Nullable Client client;
    private int failures;

    EtcdMember(URI endpoint, EtcdAccess access) {
        this.endpoint = endpoint;
        this.access = access;
    }

    <T> T call(Function<Client, CompletableFuture<T>> request) throws IOException {
        try {
            return attempt(request);
        } catch (IOException e) {
            if (!String.valueOf(e.getMessage()).matches(".*(invalid auth token|revision .*auth store is old).*")) {
                throw e;
            }
            // The token has expired, or an account has changed. A new client logs in again.
            close();
            return attempt(request);
        }
    }

    private <T> T attempt(Function<Client, CompletableFuture<T>> request) throws IOException {
        CompletableFuture<T> call = request.apply(client());
        try {
            T answer = call.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
            failures = 0;
            return answer;
        } catch (ExecutionException e) {
            throw failure(explain(e), e);
        } catch (TimeoutException e) {
            call.cancel(true);
            throw failure("no answer within " + TIMEOUT_SECONDS + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted", e);
        }
    }

    private IOException failure(String reason, Exception cause) {
        if (++failures % FAILURES_PER_CLIENT == 0) {
            close();
        }
        return new IOException(endpoint + ": " + reason, cause);
    }

    private String explain(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        if (reason.contains("user name is empty")) {
            return "it asks for a login; give --etcd-user, and set SHARDLINE_ETCD_PASSWORD";
        } else if (reason.contains("authentication failed")) {
            return "it refuses the login; check --etcd-user and SHARDLINE_ETCD_PASSWORD";
        } else if (reason.contains("permission denied")) {
            return "permission denied; --etcd-user needs readwrite on all keys under the prefix";
        } else if (reason.contains("certification path")) {
            return "its certificate is not signed by a trusted authority; give that authority with --etcd-ca";
        } else if (reason.matches("(?i).*(bad.certificate|certificate.required|unknown.ca).*")) {
            return "it asks for a client certificate that it trusts; give --etcd-cert and --etcd-key";
        } else if (reason.contains("not an SSL/TLS record")) {
            return "it does not speak TLS; write http://";
        } else if (cause instanceof ClosedChannelException || reason.matches("(?i).*(closed|reset|pipe|SETTINGS).*")) {
            return EtcdAccess.isTls(endpoint)
                    ? "it closed the connection; if it asks for a client certificate, give --etcd-cert and --etcd-key"
                    : "it closed the connection; if it serves TLS, write https://";
        }
        return reason;
    }

    Client client() throws IOException {
        if (client == null) {
            ClientBuilder builder = Client.builder()
                    .endpoints(endpoint)
                    // etcd hangs up on a client that pings between its calls.
                    .keepaliveWithoutCalls(false)
                    .waitForReady(false)
                    .retryMaxAttempts(1);
            if (EtcdAccess.isTls(endpoint)) {
                builder.sslContext(tls());
            }
            EtcdAccess.Login login = access.login();
            if (login != null) {
                builder.user(ByteSequence.from(login.user(), StandardCharsets.UTF_8))
                        .password(ByteSequence.from(login.password().value(), StandardCharsets.UTF_8));
            }
            client = builder.build();
        }
        return client;
    }

    private SslContext tls() throws IOException {
        SslContextBuilder tls = GrpcSslContexts.forClient();
        Path ca = access.ca();
        EtcdAccess.ClientCertificate own = access.certificate();
        try {
            if (ca != null) {
                tls.trustManager(readable(ca).toFile());
            }
            if (own != null) {
                tls.keyManager(
                        readable(own.chain()).toFile(), readable(own.key()).toFile());
            }
        } catch (IllegalArgumentException e) {
            throw new IOException(
                    e.getMessage() + "; certificates must be PEM, and a key unencrypted PKCS #8, as"
                            + " 'openssl pkey -in KEY' writes it",
                    e);
        }
        return tls.build();
    }

    private static Path readable(Path file) throws IOException {
        if (!Files.isReadable(file)) {
            throw new IOException("cannot read the TLS file " + file + "; check its path and permissions");
        }
        return file;
    }

    /** The next call connects again. */
    @Override
    public void close() {
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
