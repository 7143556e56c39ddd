package io.shardline.it.derived;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.cli.Main;
import io.shardline.it.harness.RulesLocation;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.DatabaseServer;
import io.shardline.local.LocalClusterException;
import io.shardline.local.Wait;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Facts and dimensions behind a proxy, the same rows on one server, and derived tables to be compared with it. */
final class Mart implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final String SOURCES = """
            layouts:
              by-user: {function: hash, shards: [s0, s1, s2, s3]}
              by-merchant: {function: mod, shards: [s1, s2], tables-per-shard: 2}
              marts: {function: hash, shards: [s0, s2]}
            tables:
              users: {layout: by-user, key: user_id}
              orders: {layout: by-user, key: user_id}
              merchants: {layout: by-merchant, key: merchant_id}
              regions: {broadcast: true}
            """;
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE users (user_id INT PRIMARY KEY, level ENUM('none', 'gold') NOT NULL, region_id INT, visits INT NOT NULL DEFAULT 0)",
            "CREATE TABLE merchants (merchant_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, tags JSON)",
            "CREATE TABLE regions (region_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL)",
            "CREATE TABLE orders (order_id INT NOT NULL, user_id INT NOT NULL, merchant_id INT NOT NULL, amount DECIMAL(10, 2),"
                    + " coupon VARCHAR(8), created_at DATETIME NOT NULL, PRIMARY KEY (user_id, order_id), KEY (order_id), KEY (merchant_id))");

    /**
     * @param key its column in the layout {@code marts}; empty to leave it unsharded
     * @param keys further keys of {@code derived}
     */
    record Shape(String name, String key, String select, String keys) {
        Shape(String name, String key, String select) {
            this(name, key, select, "refresh: live");
        }

        String rule() {
            return "  " + name + ": {" + (key.isEmpty() ? "" : "layout: marts, key: " + key + ", ")
                    + "derived: {select: \"" + select + "\", " + keys + "}}\n";
        }
    }

    record Outcome(int status, String text) {
        String expect(int wanted) {
            assertThat(status).as(text).isEqualTo(wanted);
            return text;
        }
    }

    private final TestCluster cluster;
    private final RulesLocation location;
    private final String template;
    private final Connection reference;
    private final List<Shape> shapes = new ArrayList<>();
    private @Nullable TestProxy proxy;
    private @Nullable Connection client;

    /** @param rules makes rules of layouts and tables, and says where they are kept */
    Mart(TestCluster cluster, UnaryOperator<String> rules, Function<String, RulesLocation> store) throws SQLException {
        this.cluster = cluster;
        String text = rules.apply(SOURCES);
        // Commands in this JVM do not have the proxies' environment.
        for (Map.Entry<String, String> variable : cluster.environment().entrySet()) {
            text = text.replace("${" + variable.getKey() + "}", variable.getValue());
        }
        this.template = text;
        this.location = store.apply(text);
        this.reference = cluster.reference().connect();
        Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
    }

    RulesLocation location() {
        return location;
    }

    /** Starts a proxy, and creates the sources through it. */
    void open() throws SQLException {
        switchProxy();
        write(SCHEMA.toArray(String[]::new));
    }

    void stopProxy() throws SQLException {
        if (proxy != null) {
            client().close();
            proxy.close();
        }
    }

    /** Stops the proxy in this JVM, and starts another, to which all further statements go. */
    void switchProxy() throws SQLException {
        stopProxy();
        proxy = cluster.proxy(location);
        client = proxy.connect();
    }

    Connection connect() throws SQLException {
        return Objects.requireNonNull(proxy).connect();
    }

    int port() {
        return Objects.requireNonNull(proxy).port();
    }

    Connection client() {
        return Objects.requireNonNull(client);
    }

    /** On the proxy, and on the one server. */
    void write(String... statements) throws SQLException {
        Sql.execute(client(), statements);
        Sql.execute(reference, statements);
    }

    /** For what has been written by other means. */
    void mirror(String statement) throws SQLException {
        Sql.execute(reference, statement);
    }

    /** Adds or replaces their rules. On the one server they are views. */
    void derive(Shape... added) throws SQLException {
        for (Shape shape : added) {
            shapes.removeIf(old -> old.name().equals(shape.name()));
            shapes.add(shape);
            Sql.execute(reference, "CREATE OR REPLACE VIEW " + shape.name() + " AS " + shape.select());
        }
        location.write(rules());
    }

    String rules() {
        return template
                + shapes.stream().map(Shape::rule).collect(Collectors.joining()).indent(4);
    }

    void awaitEqual() throws SQLException {
        for (Shape shape : shapes) {
            awaitEqual(shape.name());
        }
    }

    void awaitEqual(String table) throws SQLException {
        List<String> expected = rows(reference, table);
        try {
            Wait.until(
                    table + " equals its SELECT",
                    PATIENCE,
                    () -> rows(client(), table).equals(expected));
        } catch (LocalClusterException late) {
            assertThat(rows(client(), table)).as(run("derived", "list").text()).containsExactlyElementsOf(expected);
        }
    }

    void assertEqual(String table) throws SQLException {
        assertThat(rows(client(), table)).isEqualTo(rows(reference, table));
    }

    private static List<String> rows(Connection connection, String table) throws SQLException {
        return Sql.lines(connection, "SELECT * FROM " + table).stream().sorted().toList();
    }

    /** Runs a statement on each physical table of a derived table, which it calls {@code %s}, behind the proxies' backs. */
    void tamper(String table, String statement) {
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            builds(server, table).forEach(physical -> server.execute(statement.formatted(physical)));
        }
    }

    static List<String> builds(DatabaseServer server, String table) {
        return server.column("SELECT CONCAT(table_schema, '.`', table_name, '`') FROM information_schema.tables"
                + " WHERE table_name LIKE '" + table + "$build%'");
    }

    /** A command on these rules, in this JVM. */
    Outcome run(String... arguments) {
        StringWriter text = new StringWriter();
        PrintWriter writer = new PrintWriter(text, true);
        int status = Main.commandLine()
                .setOut(writer)
                .setErr(writer)
                .execute(Stream.concat(Stream.of(arguments), location.arguments().stream())
                        .toArray(String[]::new));
        return new Outcome(status, text.toString());
    }

    @Override
    public void close() throws SQLException {
        try (reference) {
            stopProxy();
        }
    }
}
