package io.shardline.it.harness;

import io.shardline.local.Service;
import io.shardline.local.Shop;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A running proxy, in this JVM or in its own. Its {@link TestCluster} closes it unless the test does. */
public final class TestProxy implements AutoCloseable {
    private final int port;
    private final int httpPort;
    private final RulesLocation rules;
    private final Runnable drain;
    private final Runnable stop;
    private final AtomicBoolean open = new AtomicBoolean(true);

    TestProxy(int port, int httpPort, RulesLocation rules, Runnable drain, Runnable stop) {
        this.port = port;
        this.httpPort = httpPort;
        this.rules = rules;
        this.drain = drain;
        this.stop = stop;
    }

    public int port() {
        return port;
    }

    public int httpPort() {
        return httpPort;
    }

    public RulesLocation rules() {
        return rules;
    }

    /** Connects as app to shop, with MariaDB Connector/J. */
    public Connection connect(String... options) throws SQLException {
        return connect(Driver.MARIADB, options);
    }

    public Connection connect(Driver driver, String... options) throws SQLException {
        return driver.connect(port, TestCluster.APP, Shop.DATABASE, options);
    }

    /** Runs the statements in order on one new connection. */
    public void execute(String... statements) throws SQLException {
        try (Connection connection = connect()) {
            Sql.execute(connection, statements);
        }
    }

    /** The body of a page such as /metrics. Throws if the status is an error. */
    public String http(String path) {
        try (InputStream in = URI.create("http://" + Service.HOST + ":" + httpPort + path)
                .toURL()
                .openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The sum of the metric's samples that have all the labels, each written {@code shard=s0}. */
    public double metric(String name, String... labels) {
        return http("/metrics")
                .lines()
                .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
                .filter(line -> Stream.of(labels).allMatch(label -> hasLabel(line, label)))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    private static boolean hasLabel(String sample, String label) {
        String written = label.replaceFirst("=", "=\"") + "\"";
        return sample.contains("{" + written) || sample.contains("," + written);
    }

    /** Ends the proxy as SIGTERM does, and returns when it has. */
    public void terminate() {
        drain.run();
        close();
    }

    @Override
    public void close() {
        if (open.getAndSet(false)) {
            stop.run();
        }
    }
}
