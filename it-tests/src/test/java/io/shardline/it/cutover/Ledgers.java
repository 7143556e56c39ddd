package io.shardline.it.cutover;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** The tables of these tests: {@code t}, whose rows change servers, and {@code still}, which stays. */
final class Ledgers {
    private static final String TABLES = """
            layouts:
              main: {function: mod, shards: [s0, s2]}
              other: {function: mod, shards: [s0, s2]}
            tables:
              t: {layout: main, key: k}
              still: {layout: other, key: k}
            """;

    /** Even keys are on db0, and odd ones on db1. */
    static final String OLD = TestRules.fourShards(TABLES);

    static final String OLD_WITH_REPLICA = TestRules.fourShardsWithReplica(TABLES);
    static final String NEW = swapped(OLD);
    static final String ALL = "SELECT k, v FROM t ORDER BY k";

    private Ledgers() {}

    static String swapped(String rules) {
        return rules.replace("main: {function: mod, shards: [s0, s2]}", "main: {function: mod, shards: [s3, s1]}");
    }

    static void create(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                "CREATE TABLE t (k INT PRIMARY KEY, v INT NOT NULL)",
                "CREATE TABLE still (k INT PRIMARY KEY, v INT NOT NULL)",
                "INSERT INTO t VALUES (0, 0), (1, 0)",
                "INSERT INTO still VALUES (0, 0), (1, 0)");
    }

    static TestProxy filled(TestProxy proxy) throws SQLException {
        try (Connection connection = proxy.connect()) {
            create(connection);
        }
        return proxy;
    }

    static List<String> lines(TestProxy proxy, String query) throws SQLException {
        try (Connection connection = proxy.connect()) {
            return Sql.lines(connection, query);
        }
    }

    /** Runs statements that may have to wait. */
    static CompletableFuture<Void> meanwhile(Connection connection, String... statements) {
        return CompletableFuture.runAsync(
                () -> {
                    try {
                        Sql.execute(connection, statements);
                    } catch (SQLException e) {
                        throw new CompletionException(e);
                    }
                },
                task -> new Thread(task).start());
    }
}
