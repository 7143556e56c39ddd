package io.shardline.it.monitoring;

import static io.shardline.it.monitoring.Admin.show;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Driver;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Admin SQL itself, and what it tells of clients and their statements. */
class WorkloadViewsIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        proxy = Admin.withItems(cluster.proxy(TestRules.fourShards(Admin.TABLES)));
        proxy.execute("CREATE TABLE tags (name VARCHAR(20) COLLATE utf8mb4_general_ci, n INT)");
        Admin.await(proxy, List.of("items"), "SHOW SKEW LIKE 'items'", "Table");
    }

    @ParameterizedTest
    @EnumSource
    void everyListedStatementAnswersAnAdminAsTextAndPrepared(Driver driver) throws SQLException {
        try (Connection admin = driver.connect(
                proxy.port(), TestCluster.OPS, "", "useServerPrepStmts=true", "emulateUnsupportedPstmts=false")) {
            List<String> statements = Sql.column(admin, "SHOW HELP");
            assertThat(statements).contains("SHOW SHARDS", "SHOW IN-DOUBT TRANSACTIONS", "SHOW HOT KEYS");
            for (String statement : statements) {
                Sql.rows(admin, statement.toLowerCase(Locale.ROOT));
                try (PreparedStatement prepared = admin.prepareStatement(statement)) {
                    int columns = prepared.getMetaData().getColumnCount();
                    assertThat(Sql.rows(prepared.executeQuery())).allMatch(row -> row.size() == columns);
                }
            }
            try (PreparedStatement prepared =
                    admin.prepareStatement("SHOW SKEW WHERE `table` = ? AND Skew >= ? LIMIT ?")) {
                prepared.setString(1, "items");
                prepared.setDouble(2, 0.5);
                prepared.setInt(3, 1);
                ResultSet row = prepared.executeQuery();
                assertThat(row.next()).isTrue();
                assertThat(row.getObject("Physical_tables")).isEqualTo(4L);
                assertThat(row.getObject("Skew")).isInstanceOf(BigDecimal.class);
            }
        }
    }

    @Test
    void otherUsersAreRefusedByEveryRoute() throws SQLException {
        try (Connection app = proxy.connect()) {
            for (String statement : show(proxy, "SHOW HELP", "Statement")) {
                for (String route : List.of("%s", "/*! %s */", "PREPARE s FROM '%s'", "EXECUTE IMMEDIATE '%s'")) {
                    assertThat(Sql.error(app, route.replace("%s", statement)).getErrorCode())
                            .isEqualTo(1227);
                }
            }
            assertThat(Sql.error(app, "SHOW SHARD").getMessage()).doesNotContain("POOLS");
        }
    }

    @Test
    void clausesSelectRowsAndMistakesSayWhatExists() throws SQLException {
        assertThat(show(proxy, "SHOW SHARDS LIKE 'DB1' ORDER BY shard DESC", "Shard"))
                .containsExactly("s3", "s2");
        assertThat(show(proxy, "SHOW SHARDS WHERE Shard <> 's0' AND Queries > -1 AND Db LIKE 'sh%' LIMIT 2", "Shard"))
                .containsExactly("s1", "s2");
        assertThat(show(proxy, "SHOW SHARDS ORDER BY Server DESC, Shard LIMIT 1, 2", "Shard"))
                .containsExactly("s3", "s0");
        assertThat(show(
                        proxy,
                        "SHOW SHARDS WHERE Shard = 's0' OR Shard NOT LIKE '%2' AND (Server = 'db1' OR Db IS NULL)",
                        "Shard"))
                .containsExactly("s0", "s3");
        assertThat(show(proxy, "SHOW SERVERS WHERE Address IS NOT NULL LIMIT 5 OFFSET 1", "Server"))
                .containsExactly("db1");
        try (Connection admin = Admin.connect(proxy)) {
            assertThat(Sql.error(admin, "SHOW SHARD").getMessage()).contains("SHOW SHARDS, SERVERS, POOLS");
            assertThat(Sql.error(admin, "SHOW POOLS ORDER BY nope").getErrorCode())
                    .isEqualTo(1054);
            for (String clause : List.of(
                    "GROUP BY 1",
                    "WHERE",
                    "WHERE Busy",
                    "WHERE Busy > 'x'",
                    "LIMIT -1",
                    "LIKE",
                    "WHERE " + "(".repeat(50) + "Busy > 0" + ")".repeat(50))) {
                assertThat(Sql.error(admin, "SHOW POOLS " + clause).getErrorCode())
                        .as(clause)
                        .isEqualTo(9055);
            }
        }
    }

    @Test
    void theProcessListShowsAUserItsOwnConnectionsAndAnAdminAll() throws Exception {
        String blocked = "UPDATE items SET amount = 10 WHERE id = 1 AND amount <> " + "7".repeat(60);
        try (Connection holder = proxy.connect();
                Connection waiter = proxy.connect();
                Connection admin = Admin.connect(proxy)) {
            String holderId = Sql.value(holder, "SELECT CONNECTION_ID()");
            String waiterId = Sql.value(waiter, "SELECT CONNECTION_ID()");
            Sql.execute(holder, "BEGIN", "SELECT * FROM items WHERE id IN (1, 2) FOR UPDATE");
            FutureTask<Long> update = new FutureTask<>(() -> Sql.update(waiter, blocked));
            new Thread(update).start();
            Admin.await(
                    proxy,
                    List.of("running|UPDATE items SET amount = ? WHERE id = ? AND amount <> ?"),
                    "SHOW CLIENTS WHERE Id = " + waiterId,
                    "State",
                    "Statement");
            assertThat(show(proxy, "SHOW CLIENTS WHERE Id = " + holderId, "User", "Db", "State", "Holds_servers"))
                    .containsExactly("app|shop|idle in transaction|db0, db1");
            assertThat(show(proxy, "SHOW FULL PROCESSLIST", "Id", "Command", "Info"))
                    .contains(waiterId + "|Query|" + blocked, holderId + "|Sleep|null");
            assertThat(Sql.rows(admin, "SHOW PROCESSLIST"))
                    .extracting(row -> row.get(1))
                    .contains("app", "ops");
            assertThat(Sql.rows(holder, "SHOW PROCESSLIST"))
                    .allMatch(row -> row.get(1).equals("app"))
                    .extracting(row -> row.get(7))
                    .contains("SHOW PROCESSLIST", blocked.substring(0, 100));
            Sql.execute(holder, "ROLLBACK");
            update.get();
        }
    }

    @Test
    void statementsAreCountedByShapeWithTierAndFanOut() throws SQLException {
        try (Connection text = proxy.connect("allowMultiQueries=true");
                Connection binary = proxy.connect("useServerPrepStmts=true");
                PreparedStatement point = binary.prepareStatement("SELECT amount AS shaped FROM items WHERE id = ?")) {
            Sql.execute(
                    text,
                    "SELECT amount AS shaped FROM items WHERE id=1; SELECT amount AS shaped FROM items WHERE id=2");
            point.setInt(1, 99);
            Sql.rows(point.executeQuery());
            Sql.execute(
                    text,
                    "SELECT id AS shaped FROM items WHERE id IN (1)",
                    "SELECT id AS shaped FROM items /* private */ WHERE id IN (0, 1, 2)",
                    Admin.GATHER + " AS shaped",
                    "SET @shaped = CONCAT('a', 1)",
                    "INSERT INTO items (id) VALUES (8), (9)",
                    "DELETE FROM items WHERE id > 7 AND 'shaped' = 'shaped'");
            Sql.error(text, "INSERT INTO items (id) VALUES (1)");
            Sql.error(text, "shaped private");
        }
        String[] columns = {
            "Statement", "Tier", "Fan_out", "Max_fan_out", "Calls", "Errors", "Rows_sent", "Rows_affected"
        };
        assertThat(show(proxy, "SHOW TOP STATEMENTS", columns))
                .contains(
                        "SELECT amount AS shaped FROM items WHERE id = ?|relay|1.000|1|3|0|2|0",
                        "SELECT id AS shaped FROM items WHERE id IN (...)|relay, merge|2.000|3|2|0|4|0",
                        Admin.GATHER + " AS shaped|gather|4.000|4|1|0|4|0",
                        "INSERT INTO items (id) VALUES ...|write|1.500|2|2|1|0|2",
                        "DELETE FROM items WHERE id > ? AND ? = ?|write|4.000|4|1|0|0|2")
                .anyMatch(row -> row.startsWith("SET @shaped = CONCAT(?, ?)|"))
                .noneMatch(row -> row.contains("private") || row.contains("_shardline"));
    }

    @Test
    void endlessShapesDoNotPushOutTheCostlyOnes() throws SQLException {
        try (TestProxy flooded = cluster.proxy(proxy.rules());
                Connection connection = flooded.connect()) {
            Sql.execute(connection, "SELECT SLEEP(0.5) AS costly");
            for (int i = 0; i < 2500; i++) {
                Sql.error(connection, "RELEASE SAVEPOINT s" + i);
            }
            assertThat(show(flooded, "SHOW TOP STATEMENTS", "Statement"))
                    .hasSizeLessThan(2000)
                    .contains("SELECT SLEEP(?) AS costly");
        }
    }

    @Test
    void aHotKeyIsOneKeyHoweverItIsSpelled() throws SQLException {
        // Its own proxy has too little traffic to pass any statement over.
        try (TestProxy quiet = cluster.proxy(proxy.rules())) {
            quiet.execute(
                    "INSERT INTO tags VALUES ('Red', 1), ('blue', 1), ('red', 2)",
                    "SELECT * FROM tags WHERE name = 'RED '",
                    "SELECT * FROM tags WHERE name IN ('green', 'Red')",
                    "EXPLAIN ROUTE SELECT * FROM tags WHERE name = 'red'",
                    "UPDATE tags SET n = 3 WHERE name = 'red'",
                    "SELECT * FROM items WHERE id = 42",
                    "SELECT * FROM items WHERE id = '042'");
            assertThat(show(quiet, "SHOW HOT KEYS LIMIT 2", "Table", "Key", "Statements", "Reads", "Writes"))
                    .containsExactly("tags|red|4|2|2", "items|42|2|2|0");
            assertThat(show(quiet, "SHOW HOT KEYS LIKE 'items'", "Shards")).containsExactly("s2");
        }
    }
}
