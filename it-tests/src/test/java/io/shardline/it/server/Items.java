package io.shardline.it.server;

import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.DatabaseServer;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A small sharded table whose placement is easy to follow: ids 0 and 1 modulo 4 lie on db0, 2 and 3 on db1. */
final class Items {
    static final String RULES = TestRules.fourShards("""
            layouts:
              by-id: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              items: {layout: by-id, key: id}
              wide: {layout: by-id, key: id}
            """);
    static final String CREATE = "CREATE TABLE items (id BIGINT PRIMARY KEY, amount INT NOT NULL, note LONGBLOB)";
    static final String FILL =
            "INSERT INTO items (id, amount) VALUES (0,10),(1,10),(2,10),(3,10),(4,10),(5,10),(6,10),(7,10)";

    private Items() {}

    /** The rules with more keys on each server, such as {@code pool: {size: 1}}. */
    static String rulesWith(String serverKeys) {
        return RULES.replace("replicas: [],", "replicas: [], " + serverKeys + ",");
    }

    static TestProxy start(TestCluster cluster, String rules) throws SQLException {
        TestProxy proxy = cluster.proxy(rules);
        proxy.execute(CREATE, FILL);
        return proxy;
    }

    static void refill(TestProxy proxy) throws SQLException {
        proxy.execute("DELETE FROM items", FILL);
    }

    /** Runs the task on a thread of its own. */
    static <T> Future<T> inBackground(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        new Thread(future).start();
        return future;
    }

    /** The ids of the server's connections that are running a statement with this text in it. */
    static List<String> running(DatabaseServer server, String text) {
        return server.column("SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID()"
                + " AND info LIKE '%" + text + "%'");
    }
}
