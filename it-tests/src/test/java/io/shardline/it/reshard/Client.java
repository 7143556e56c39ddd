package io.shardline.it.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Reply;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.WireClient;
import io.shardline.local.Shop;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** One application thread, with a connection to each proxy. Any error or stale answer fails it. */
final class Client implements AutoCloseable {
    /** Stands for the id that an INSERT generates. */
    static final String NEW_ID = "/*id*/NULL";

    private final List<WireClient> connections = new ArrayList<>();
    private final List<String> acknowledged = new ArrayList<>();
    private final AtomicLong longestNanos = new AtomicLong();
    private int turn;

    Client(List<TestProxy> proxies) throws IOException {
        for (TestProxy proxy : proxies) {
            connections.add(new WireClient(proxy.port(), TestCluster.APP, Shop.DATABASE));
        }
    }

    /** Runs a statement that changes exactly one row, and gives the id that it generated. */
    long write(String sql) throws IOException {
        long id = changeOneRow(next(), sql);
        acknowledged.add(sql.replace(NEW_ID, Long.toString(id)));
        return id;
    }

    /** Runs such statements in one transaction, and commits it or not. */
    void transaction(boolean commit, String... statements) throws IOException {
        WireClient connection = next();
        ask(connection, "BEGIN");
        for (String sql : statements) {
            changeOneRow(connection, sql);
        }
        ask(connection, commit ? "COMMIT" : "ROLLBACK");
        if (commit) {
            acknowledged.addAll(List.of(statements));
        }
    }

    /** Asks the proxy that did not get the last statement. */
    void expect(String query, Object... values) throws IOException {
        Reply.Rows read = (Reply.Rows) ask(next(), query);
        assertThat(read.rows().stream().flatMap(List::stream))
                .as(query)
                .containsExactly(List.of(values).stream().map(Object::toString).toArray(String[]::new));
    }

    private long changeOneRow(WireClient connection, String sql) throws IOException {
        Reply.Ok done = (Reply.Ok) ask(connection, sql);
        assertThat(done.affectedRows()).as(sql).isOne();
        return done.lastInsertId();
    }

    private WireClient next() {
        return connections.get(turn++ % connections.size());
    }

    private Reply ask(WireClient connection, String sql) throws IOException {
        long started = System.nanoTime();
        Reply reply = connection.query(sql);
        longestNanos.accumulateAndGet(System.nanoTime() - started, Math::max);
        if (reply instanceof Reply.Failure failure) {
            throw new AssertionError(
                    "a client got error " + failure.code() + " (" + failure.message() + ") from " + sql);
        }
        return reply;
    }

    /** For when its thread has ended. */
    List<String> acknowledged() {
        return acknowledged;
    }

    /** The slowest statement since the last call. */
    Duration takeLongestStall() {
        return Duration.ofNanos(longestNanos.getAndSet(0));
    }

    @Override
    public void close() throws IOException {
        for (WireClient connection : connections) {
            connection.close();
        }
    }
}
