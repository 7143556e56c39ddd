package io.shardline.it.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Payload;
import io.shardline.it.harness.Reply;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.harness.WireClient;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Wait;
import io.shardline.protocol.ErrorCode;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where a query over gathered rows runs, and what it leaves behind. */
class EvaluationIT {
    private static final String TABLES = """
            layouts:
              one: {function: mod, shards: [s0, s1, s2, s3]}
              other: {function: mod, shards: [s2, s3, s1, s0]}
              first: {function: mod, shards: [s0, s1]}
            tables:
              a: {layout: one, key: id}
              b: {layout: other, key: id}
              near: {layout: first, key: id}
            """;

    /** One reserved connection per server, so that a table left behind would get in the next query's way. */
    private static final String RULES = "proxy: {gather: {connections: 1}}\n" + TestRules.fourShards(TABLES);

    private static final String JOIN = "SELECT SUM(a.n * b.n) FROM a JOIN b ON b.n = a.id";
    private static final String JOINED = "285";
    private static final String SLOW = "SELECT SUM(SLEEP(30 + a.n + b.n)) FROM a JOIN b ON b.n = a.id";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private TestProxy start(String rules) throws SQLException {
        TestProxy proxy = cluster.proxy(rules);
        for (String table : List.of("a", "b", "near")) {
            proxy.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT)", insert(table, 0, 10));
        }
        return proxy;
    }

    private static String insert(String table, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> "(" + id + ", " + id + ")")
                .collect(Collectors.joining(",", "INSERT INTO " + table + " VALUES ", ""));
    }

    /** Sessions take the servers in turn, so this reaches each of them. */
    private static void assertAnswers(TestProxy proxy, String query, String expected) throws SQLException {
        for (int session = 0; session < 2; session++) {
            try (Connection connection = proxy.connect()) {
                assertThat(Sql.value(connection, query)).isEqualTo(expected);
            }
        }
    }

    @Test
    void itRunsInAnyTransactionWithAPoolOfOne() throws SQLException {
        TestProxy proxy = start(RULES.replace("replicas: []", "replicas: [], pool: {size: 1}"));
        try (Connection connection = proxy.connect()) {
            Sql.execute(connection, "BEGIN", "UPDATE a SET n = 2 * n");
            assertThat(Sql.value(connection, JOIN)).isEqualTo("570");

            Sql.execute(connection, "ROLLBACK", "START TRANSACTION READ ONLY");
            assertThat(Sql.value(connection, JOIN)).isEqualTo(JOINED);

            Sql.execute(connection, "COMMIT", "SET SESSION TRANSACTION READ ONLY");
            assertThat(Sql.value(connection, JOIN)).isEqualTo(JOINED);
        }
    }

    @Test
    void nothingIsLeftAfterAnErrorAKillOrADisconnect() throws SQLException, IOException {
        TestProxy proxy = start(RULES);
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.error(connection, "SELECT a.n - b.n - 1 + CAST(0 AS UNSIGNED) FROM a JOIN b ON b.n = a.id")
                            .getErrorCode())
                    .isEqualTo(1690);
        }
        assertAnswers(proxy, JOIN, JOINED);

        try (WireClient killed = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            String id = ((Reply.Rows) killed.query("SELECT CONNECTION_ID()"))
                    .rows()
                    .get(0)
                    .get(0);
            startSleeping(killed);
            proxy.execute("KILL QUERY " + id);
            assertThat(killed.readReply())
                    .isInstanceOfSatisfying(
                            Reply.Failure.class,
                            failure -> assertThat(failure.code()).isEqualTo(1317));
        }
        assertAnswers(proxy, JOIN, JOINED);

        try (WireClient leaving = new WireClient(proxy.port(), TestCluster.APP, "shop")) {
            startSleeping(leaving);
        }
        Wait.until("the evaluation has stopped", () -> !isSleeping());
        assertAnswers(proxy, JOIN, JOINED);
    }

    @Test
    void keptTablesAreEmptyAndMadeAgainOnceEvicted() throws SQLException {
        TestProxy proxy = start(RULES);
        try (Connection connection = proxy.connect()) {
            for (int round = 0; round < 80; round++) {
                // Each alias makes another definition.
                String query =
                        "SELECT SUM(d.n%1$d * b.n) FROM (SELECT n AS n%1$d FROM a ORDER BY n LIMIT %2$d) d JOIN b ON b.n = d.n%1$d";
                assertThat(Sql.value(connection, query.formatted(round % 40, 10)))
                        .isEqualTo(JOINED);
                assertThat(Sql.value(connection, query.formatted(round % 40, 3)))
                        .isEqualTo("5");
            }
        }
    }

    private void startSleeping(WireClient client) throws IOException {
        client.send(Payload.command(WireClient.COM_QUERY).text(SLOW));
        Wait.until("the evaluation runs", this::isSleeping);
    }

    private boolean isSleeping() {
        return Stream.of(cluster.db0(), cluster.db1())
                .anyMatch(server -> !server.column(
                                "SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")
                        .isEmpty());
    }

    @Test
    void aStoredFunctionMayOnlyRead() throws SQLException {
        TestProxy proxy = start(RULES);
        proxy.execute(
                "CREATE TABLE notes (n INT)",
                "CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
                "CREATE FUNCTION note(n INT) RETURNS INT BEGIN INSERT INTO notes VALUES (n); RETURN n; END");
        try (Connection connection = proxy.connect()) {
            assertThat(Sql.value(connection, JOIN.replace("a.n * b.n", "twice(a.n * b.n)")))
                    .isEqualTo("570");
            assertThat(Sql.error(connection, JOIN.replace("a.n * b.n", "note(a.n * b.n)"))
                            .getErrorCode())
                    .isEqualTo(1792);
            assertThat(Sql.value(connection, "SELECT COUNT(*) FROM notes")).isEqualTo("0");
        }
        assertAnswers(proxy, JOIN, JOINED);
    }

    @Test
    void aServerThatHoldsNoneOfItsRowsMayBeDown() throws SQLException {
        TestProxy proxy = start(RULES);
        String query = "SELECT SUM(x.n * y.n) FROM near x JOIN near y ON y.n = x.id";
        assertAnswers(proxy, query, JOINED);

        cluster.db1().kill();

        assertAnswers(proxy, query, JOINED);
    }

    @Test
    void aQueryWhoseServerIsLostIsNotSentToTheNext() throws Exception {
        TestProxy proxy = start(RULES);
        try (Connection client = proxy.connect()) {
            CompletableFuture<SQLException> failure = CompletableFuture.supplyAsync(() -> Sql.error(client, SLOW));
            Wait.until("a server evaluates it", () -> {
                for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
                    for (String id : server.column(
                            "SELECT id FROM information_schema.processlist WHERE info LIKE 'SELECT SUM(SLEEP%'")) {
                        server.execute("KILL " + id);
                        return true;
                    }
                }
                return false;
            });

            assertThat(failure.get().getErrorCode()).isEqualTo(9012);
        }
    }

    @Test
    void aReplicaEvaluatesWhereTheReadModeAllows() throws SQLException {
        TestProxy proxy = start(TestRules.fourShardsWithReplica(TABLES));
        assertAnswers(proxy, "/* shardline: reads=primary */ " + JOIN, JOINED);
        assertThat(proxy.metric("shardline_gather_connections", "role=replica")).isZero();

        Wait.until("the replica has evaluated a query", () -> {
            assertAnswers(proxy, JOIN, JOINED);
            return proxy.metric("shardline_gather_connections", "role=replica") > 0;
        });
    }

    @Test
    void theBinaryLogGetsNothingInMixedFormat() throws SQLException {
        List<DatabaseServer> servers = List.of(cluster.db0(), cluster.db1());
        servers.forEach(server -> cluster.setGlobal(server, "binlog_format", "'MIXED'"));
        TestProxy proxy = start(RULES);

        assertAnswers(proxy, JOIN, JOINED);
        assertAnswers(proxy, JOIN, JOINED);

        for (DatabaseServer server : servers) {
            try (Connection connection = server.connect()) {
                for (String log : Sql.column(connection, "SHOW BINARY LOGS")) {
                    assertThat(Sql.lines(connection, "SHOW BINLOG EVENTS IN '" + log + "'"))
                            .noneMatch(event -> event.contains("staged_"));
                }
            }
        }
    }

    @Test
    void manyRowsAreLoadedUpToTheBudget() throws SQLException {
        TestProxy proxy = start(RULES.replace("connections: 1", "max-rows: 50000"));
        proxy.execute(insert("a", 10, 20_000), insert("b", 10, 20_000));
        String query = "SELECT COUNT(DISTINCT a.n + b.id) FROM a JOIN b ON b.n = a.n";
        assertAnswers(proxy, query, "20000");
        assertThat(proxy.metric("shardline_gathered_rows_total")).isGreaterThanOrEqualTo(40_000);

        proxy.execute(insert("a", 20_000, 30_000), insert("b", 20_000, 30_000));
        try (Connection connection = proxy.connect()) {
            SQLException error = Sql.error(connection, query);
            assertThat(error.getErrorCode()).isEqualTo(ErrorCode.GATHER_BUDGET.code());
            assertThat(error.getMessage()).contains("max-rows");
        }
    }
}
