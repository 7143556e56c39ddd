package io.shardline.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.shardline.config.Daemons;
import io.shardline.protocol.SqlException;
import io.shardline.server.admin.Report;
import io.shardline.server.metrics.ProxyMetrics;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Serves the status page, {@code /metrics}, {@code /healthz} and {@code /readyz}. */
public final class HttpEndpoints implements AutoCloseable {
    private static final String PLAIN_TEXT = "text/plain; charset=utf-8";

    static {
        // The JDK's server has no other settings, and by default gives every stalled client a thread for good.
        Map.of(
                        "jdk.httpserver.maxConnections", "1000",
                        "sun.net.httpserver.maxReqTime", "10",
                        "sun.net.httpserver.maxRspTime", "120",
                        "sun.net.httpserver.nodelay", "true")
                .forEach(System.getProperties()::putIfAbsent);
    }

    private final HttpServer server;
    private final ProxyMetrics metrics;
    private final BooleanSupplier ready;
    private final Supplier<Map<String, Report>> status;
    private final PageGuard guard;

    /** The JDK reads a request on these threads, so with a fixed few, stalled clients would starve the probes. */
    private final ExecutorService threads =
            Executors.newCachedThreadPool(work -> Daemons.thread("shardline-http", work));

    private HttpEndpoints(
            HttpServer server,
            ProxyMetrics metrics,
            BooleanSupplier ready,
            Supplier<Map<String, Report>> status,
            AdminLogin login) {
        this.server = server;
        this.metrics = metrics;
        this.ready = ready;
        this.status = status;
        this.guard = new PageGuard(server.getAddress().getAddress(), login);
    }

    /** Starts listening, or throws {@link UncheckedIOException} if the address cannot be bound. */
    public static HttpEndpoints start(
            InetSocketAddress address,
            ProxyMetrics metrics,
            BooleanSupplier ready,
            Supplier<Map<String, Report>> status,
            AdminLogin login) {
        HttpServer server;
        try {
            server = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot listen for HTTP on " + address.getHostString() + ":" + address.getPort() + ": "
                            + e.getMessage(),
                    e);
        }
        HttpEndpoints endpoints = new HttpEndpoints(server, metrics, ready, status, login);
        server.createContext("/", endpoints::handle);
        server.setExecutor(endpoints.threads);
        server.start();
        return endpoints;
    }

    public InetSocketAddress address() {
        return server.getAddress();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String method = exchange.getRequestMethod();
            if (!method.equals("GET") && !method.equals("HEAD")) {
                exchange.getResponseHeaders().set("Allow", "GET, HEAD");
                reply(exchange, 405, PLAIN_TEXT, "Only GET and HEAD are allowed\n");
                return;
            }
            switch (exchange.getRequestURI().getPath()) {
                case "/" -> {
                    if (admit(exchange)) {
                        reply(exchange, 200, "text/html; charset=utf-8", StatusPage.HTML);
                    }
                }
                case "/status.json" -> {
                    if (admit(exchange)) {
                        reply(exchange, 200, "application/json", StatusPage.json(status.get()));
                    }
                }
                case "/metrics" -> {
                    StringWriter text = new StringWriter();
                    metrics.writeTo(text);
                    reply(exchange, 200, ProxyMetrics.CONTENT_TYPE, text.toString());
                }
                case "/healthz" -> reply(exchange, 200, PLAIN_TEXT, "ok\n");
                case "/readyz" -> {
                    boolean serving = ready.getAsBoolean();
                    reply(exchange, serving ? 200 : 503, PLAIN_TEXT, serving ? "ready\n" : "not ready\n");
                }
                default -> reply(exchange, 404, PLAIN_TEXT, "Not found. Try /, /metrics, /healthz or /readyz\n");
            }
        }
    }

    /** Answers the request itself unless it may see the status page. */
    private boolean admit(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Cache-Control", "no-store");
        headers.set("X-Content-Type-Options", "nosniff");
        headers.set("Content-Security-Policy", StatusPage.CONTENT_SECURITY_POLICY);
        try {
            if (guard.admits(
                    exchange.getRequestHeaders(), exchange.getRemoteAddress().getAddress())) {
                return true;
            }
            headers.set("WWW-Authenticate", "Basic realm=\"Shardline\", charset=\"UTF-8\"");
            reply(exchange, 401, PLAIN_TEXT, "Log in as a user with 'access: admin' in the rules\n");
        } catch (SqlException throttled) {
            reply(exchange, 429, PLAIN_TEXT, throttled.getMessage() + "\n");
        }
        return false;
    }

    private static void reply(HttpExchange exchange, int status, String contentType, String text) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", contentType);
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(status, -1);
            return;
        }
        byte[] body = text.getBytes(UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
