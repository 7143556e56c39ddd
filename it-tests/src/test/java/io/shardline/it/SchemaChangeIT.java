package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.it.tools.PackagedShardline;
import io.shardline.local.Wait;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Schema changes that stop half way or meet each other, and shards that drift apart. Two proxies, without etcd. */
class SchemaChangeIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              l: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              t: {layout: l, key: id}
              renamed: {layout: l, key: id}
              indexed: {layout: l, key: id}
            """);

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy second;
    private static Connection one;
    private static Connection other;

    @BeforeAll
    static void start() throws SQLException {
        one = cluster.proxy(RULES).connect();
        second = cluster.proxy(RULES);
        other = second.connect();
    }

    @AfterAll
    static void stop() throws SQLException {
        one.close();
        other.close();
    }

    @BeforeEach
    void createTable() throws SQLException {
        Sql.execute(
                one,
                "DROP TABLE IF EXISTS t",
                "CREATE TABLE t (id INT PRIMARY KEY, v CHAR(3))",
                "INSERT INTO t VALUES (0, '0'), (1, '1'), (2, '2'), (3, 'x')");
    }

    private static List<String> drift() throws SQLException {
        return Sql.lines(other, "SHOW SCHEMA DRIFT");
    }

    private static void assertIncomplete(Connection client, String statement) {
        assertThat(Sql.error(client, statement).getErrorCode()).isEqualTo(ErrorCode.INCOMPLETE_DDL.code());
    }

    private static List<String> indexesOnTheLastServer() throws SQLException {
        return cluster.db1()
                .column(
                        "SELECT index_name FROM information_schema.statistics WHERE table_name = 't' AND column_name = 'v'");
    }

    @Test
    void aChangeThatAShardRefusesIsReportedAndThenCompletedThroughAnotherProxy() throws SQLException {
        // Run twice, the unnamed index would be there twice.
        String change = "ALTER TABLE t MODIFY v INT, ADD INDEX (v)";
        assertIncomplete(one, change);
        assertThat(second.metric("shardline_schema_unfinished_changes")).isEqualTo(1);
        assertThat(drift())
                .singleElement()
                .asString()
                .startsWith("shop|t|unfinished|s3|it lacks column v int")
                .endsWith(change);

        assertThat(Sql.error(other, change).getMessage()).containsIgnoringCase("integer value");
        Sql.execute(other, "DELETE FROM t WHERE id = 3", "alter table `t` modify v int, add index (v)");

        assertThat(indexesOnTheLastServer()).containsExactly("v", "v");
        assertThat(drift()).isEmpty();
        assertThat(second.metric("shardline_schema_unfinished_changes")).isZero();
    }

    @Test
    void aChangeThatAShardRefusesCanBeTakenBack() throws SQLException {
        assertIncomplete(one, "ALTER TABLE t ADD CONSTRAINT digits CHECK (v <> 'x')");
        Sql.execute(one, "ALTER TABLE t DROP CONSTRAINT digits", "INSERT INTO t VALUES (4, 'x')");
        assertThat(drift()).isEmpty();
    }

    @Test
    void aChangeWhoseProxyCrashedIsCompletedByRepeatingIt() throws SQLException {
        String change = "ALTER TABLE t ADD INDEX (v)";
        String waiting = "SELECT id FROM information_schema.processlist WHERE info LIKE 'ALTER TABLE%'";
        TestProxy doomed = cluster.packagedProxy(cluster.rulesInFile(RULES), PackagedShardline.BRIEF);
        try (Connection blocker = cluster.db1().connect();
                Connection client = doomed.connect()) {
            Sql.execute(blocker, "BEGIN", "SELECT * FROM shop_2.t");
            CompletableFuture<SQLException> lost = CompletableFuture.supplyAsync(() -> Sql.error(client, change));
            Wait.until(
                    "the change reaches the blocked shard",
                    () -> !cluster.db1().column(waiting).isEmpty());
            doomed.close();
            assertThat(lost.join().getSQLState()).startsWith("08");
            Wait.until(
                    "the server gives the change up",
                    () -> cluster.db1().column(waiting).isEmpty());
        }
        assertThat(drift())
                .singleElement()
                .asString()
                .startsWith("shop|t|unfinished|")
                .contains("it lacks index v (v)");

        Sql.execute(other, change);

        assertThat(indexesOnTheLastServer()).containsExactly("v", "v");
        assertThat(drift()).isEmpty();
    }

    @Test
    void driftIsReportedAndMendedByAStatementThatSomeShardsHaveAlready() throws SQLException {
        cluster.db1().execute("ALTER TABLE shop_2.t ADD extra INT NOT NULL");
        assertThat(drift()).singleElement().asString().startsWith("shop|t|drifted|s2|it has column extra int");
        assertThat(second.metric("shardline_schema_drifted_tables")).isEqualTo(1);
        assertThat(Sql.lines(other, "CHECK TABLE t").get(0))
                .startsWith("shop.t|check|warning|Its shards differ: on s2");

        assertIncomplete(other, "ALTER TABLE t ADD extra BIGINT");
        Sql.execute(other, "ALTER TABLE t MODIFY extra BIGINT");

        assertThat(drift()).isEmpty();
        assertThat(second.metric("shardline_schema_drifted_tables")).isZero();
    }

    @Test
    void changesThroughTwoProxiesReachEveryShardInOneOrder() throws SQLException {
        CompletableFuture<SQLException> parallel = CompletableFuture.supplyAsync(() -> {
            try {
                Sql.execute(other, "ALTER TABLE t ADD a INT", "ALTER TABLE t ADD b INT");
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            return Sql.error(other, "ALTER TABLE t ADD a INT");
        });
        Sql.execute(one, "ALTER TABLE t ADD c INT", "ALTER TABLE t ADD d INT");

        assertThat(parallel.join().getErrorCode()).isEqualTo(1060);
        assertThat(drift()).isEmpty();
        assertThat(Sql.column(one, "DESCRIBE t")).hasSize(6);
    }

    @Test
    void theNextStatementOnAnotherProxySeesAChange() throws SQLException {
        Sql.execute(one, "CREATE VIEW w AS SELECT id FROM t WHERE id < 2");
        assertThat(Sql.column(other, "SELECT id FROM w")).containsExactlyInAnyOrder("0", "1");
        Sql.execute(one, "ALTER VIEW w AS SELECT id FROM t WHERE id >= 2");
        assertThat(Sql.column(other, "SELECT id FROM w")).containsExactlyInAnyOrder("2", "3");
        Sql.execute(one, "DROP VIEW w", "ALTER TABLE t ADD first INT FIRST");
        Sql.execute(other, "INSERT INTO t VALUES (4, 5, 'v')");
        assertThat(cluster.db0().column("SELECT first FROM shop_1.t WHERE id = 5"))
                .containsExactly("4");
    }

    @Test
    void aTableTakesItsRowsToANameThatIsPlacedAlike() throws SQLException {
        try (Connection blocker = cluster.db1().connect();
                Connection client = second.connect()) {
            Sql.execute(blocker, "BEGIN", "SELECT * FROM shop_3.t");
            Sql.execute(client, "SET lock_wait_timeout = 1");
            assertIncomplete(client, "RENAME TABLE t TO renamed");
        }
        assertThat(Sql.error(one, "SELECT COUNT(*) FROM renamed").getErrorCode())
                .isEqualTo(1146);

        Sql.execute(one, "RENAME TABLE t TO renamed");

        assertThat(Sql.column(other, "SELECT v FROM renamed WHERE id IN (1, 3)"))
                .containsExactlyInAnyOrder("1", "x");
        assertThat(drift()).isEmpty();
        Sql.execute(other, "RENAME TABLE renamed TO t");
        assertThat(Sql.value(one, "SELECT COUNT(*) FROM t")).isEqualTo("4");
    }

    @Test
    void aTableWithAGlobalIndexIsWithheldUntilItsTruncateIsComplete() throws SQLException {
        Sql.execute(
                one,
                "CREATE TABLE indexed (id INT PRIMARY KEY, code INT UNIQUE)",
                "INSERT INTO indexed VALUES (0, 10), (3, 13)");
        try (Connection blocker = cluster.db1().connect();
                Connection client = second.connect()) {
            Sql.execute(blocker, "BEGIN", "SELECT * FROM shop_3.indexed FOR UPDATE");
            Sql.execute(client, "SET lock_wait_timeout = 1, innodb_lock_wait_timeout = 1");
            assertIncomplete(client, "TRUNCATE indexed");
        }
        assertThat(Sql.error(one, "INSERT INTO indexed VALUES (1, 10)").getMessage())
                .contains("repeat the TRUNCATE");

        Sql.execute(one, "TRUNCATE indexed");

        Sql.execute(other, "INSERT INTO indexed VALUES (1, 10), (2, 13)");
        assertThat(drift()).isEmpty();
    }
}
