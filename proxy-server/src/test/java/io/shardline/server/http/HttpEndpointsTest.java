package io.shardline.server.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardline.server.metrics.ProxyMetrics;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpEndpointsTest {
    private static final AdminLogin NOBODY = (user, password, client) -> false;

    private final AtomicBoolean ready = new AtomicBoolean();
    private final HttpEndpoints endpoints = HttpEndpoints.start(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            new ProxyMetrics(),
            ready::get,
            Map::of,
            NOBODY);

    @AfterEach
    void close() {
        endpoints.close();
    }

    private HttpResponse<String> send(String method, String path) throws Exception {
        InetSocketAddress address = endpoints.address();
        URI uri = new URI("http", null, address.getHostString(), address.getPort(), path, null, null);
        HttpRequest request = HttpRequest.newBuilder(uri)
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void readinessFollowsTheProxyAndHealthDoesNot() throws Exception {
        assertThat(send("GET", "/healthz").statusCode()).isEqualTo(200);
        assertThat(send("GET", "/readyz").statusCode()).isEqualTo(503);
        ready.set(true);
        assertThat(send("HEAD", "/readyz").statusCode()).isEqualTo(200);
    }

    @Test
    void metricsComeInTheTextFormat() throws Exception {
        HttpResponse<String> response = send("GET", "/metrics");
        assertThat(response.headers().firstValue("Content-Type")).contains(ProxyMetrics.CONTENT_TYPE);
        assertThat(response.body()).contains("# TYPE shardline_client_connections gauge\n");
    }

    @Test
    void otherPathsAndMethodsAreRefused() throws Exception {
        assertThat(send("GET", "/metrics/x").statusCode()).isEqualTo(404);
        assertThat(send("POST", "/metrics").statusCode()).isEqualTo(405);
    }

    @Test
    void aPortInUseIsNamed() {
        assertThatThrownBy(
                        () -> HttpEndpoints.start(endpoints.address(), new ProxyMetrics(), () -> true, Map::of, NOBODY))
                .hasMessageContaining("Cannot listen for HTTP on")
                .hasMessageContaining(":" + endpoints.address().getPort());
    }
}
