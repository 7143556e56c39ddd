package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.local.Product;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the proxy makes of the servers' replies to a write. */
class WriteRepliesIT {
    private static final int MAX_PACKET = 1 << 20;

    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() throws SQLException {
        cluster.setGlobal(cluster.db0(), "max_allowed_packet", Integer.toString(MAX_PACKET));
        proxy = cluster.proxy(TestRules.fourShards("""
                layouts:
                  one: {function: mod, shards: [s0, s1, s2, s3]}
                tables:
                  copied: {broadcast: true}
                  jobs: {layout: one, key: k}
                  files: {layout: one, key: k}
                  hosts: {layout: one, key: k}
                  doubled: {layout: one, key: k}
                  parents: {layout: one, key: k}
                  children: {layout: one, key: k}
                """));
    }

    @Test
    void lastInsertIdOfAnUnshardedTableIsTheServers() throws SQLException {
        try (Connection client = proxy.connect();
                Connection reference = cluster.reference().connect()) {
            Sql.execute(reference, "CREATE SCHEMA shop", "USE shop");
            for (String sql : List.of(
                    "CREATE TABLE plain (id INT AUTO_INCREMENT PRIMARY KEY, u INT UNIQUE, v INT)",
                    "INSERT INTO plain (u) VALUES (1), (2)",
                    "INSERT INTO plain (u, v) VALUES (1, 1), (2, 1) ON DUPLICATE KEY UPDATE v = 5",
                    "INSERT INTO plain (id, u) SELECT 50, 50",
                    "INSERT INTO plain (id, u) VALUES (@unset, 51)",
                    "INSERT INTO plain (id, u) VALUES (NULLIF(0, 0), 52)",
                    "INSERT INTO plain (id, u) VALUES (60 + 1, 61)",
                    "INSERT INTO plain (u) SELECT 62",
                    "INSERT IGNORE INTO plain (u) VALUES (1)")) {
                Sql.execute(client, sql);
                Sql.execute(reference, sql);
                assertThat(Sql.value(client, "SELECT LAST_INSERT_ID()"))
                        .as(sql)
                        .isEqualTo(Sql.value(reference, "SELECT LAST_INSERT_ID()"));
            }
        }
    }

    @Test
    void anUpdateInStepsReportsTheIdThatItSets() throws SQLException {
        proxy.execute("CREATE TABLE jobs (k INT PRIMARY KEY, v INT)", "INSERT INTO jobs VALUES (5, 0), (6, 0)");
        try (Connection client = proxy.connect();
                Statement update = client.createStatement()) {
            update.executeUpdate(
                    "UPDATE jobs SET v = LAST_INSERT_ID(k) ORDER BY k DESC LIMIT 1", Statement.RETURN_GENERATED_KEYS);
            ResultSet keys = update.getGeneratedKeys();
            assertThat(keys.next()).isTrue();
            assertThat(keys.getLong(1)).isEqualTo(6);
        }
    }

    @Test
    void aBinaryClientMovesAnAddressAsItIs() throws SQLException {
        assumeTrue(cluster.reference().product() == Product.MARIADB);
        proxy.execute(
                "CREATE TABLE hosts (k INT PRIMARY KEY, ip INET6)", "INSERT INTO hosts VALUES (1, '2001:db8::1:2:34')");
        proxy.execute("SET NAMES binary", "UPDATE hosts SET k = 2");
        try (Connection client = proxy.connect()) {
            assertThat(Sql.column(client, "SELECT ip FROM hosts WHERE k = 2")).containsExactly("2001:db8::1:2:34");
        }
    }

    @Test
    void aRowTooLargeToCopyLeavesTheTransactionOpen() throws SQLException {
        proxy.execute("CREATE TABLE files (k INT PRIMARY KEY, body LONGBLOB)");
        try (Connection client = proxy.connect()) {
            Sql.execute(client, "BEGIN", "INSERT INTO files VALUES (1, REPEAT(x'ff', " + MAX_PACKET * 3 / 4 + "))");
            for (String sql : List.of("UPDATE files SET k = 4", "INSERT INTO files SELECT 4, body FROM files")) {
                assertThat(Sql.error(client, sql).getErrorCode()).as(sql).isEqualTo(ErrorCode.LIMIT_EXCEEDED.code());
            }
            Sql.execute(client, "COMMIT");
            assertThat(Sql.column(client, "SELECT k FROM files")).containsExactly("1");
        }
    }

    @Test
    void whatStepsWouldGetWrongIsRefused() throws SQLException {
        proxy.execute(
                "CREATE TABLE doubled (k INT PRIMARY KEY, v INT, twice INT AS (v * 2))",
                "CREATE TABLE parents (k INT PRIMARY KEY)",
                "CREATE TABLE children (k INT PRIMARY KEY, FOREIGN KEY (k) REFERENCES parents (k))",
                "INSERT INTO doubled (k, v) VALUES (1, 1)",
                "INSERT INTO parents VALUES (1), (2), (3)",
                "INSERT INTO children VALUES (1)");
        try (Connection client = proxy.connect()) {
            for (String sql : List.of(
                    "INSERT INTO doubled (k, v) VALUES (1, 5) ON DUPLICATE KEY UPDATE k = 2, v = VALUES(twice)",
                    "DELETE IGNORE FROM parents ORDER BY k LIMIT 2")) {
                assertThat(Sql.error(client, sql).getErrorCode()).as(sql).isEqualTo(ErrorCode.UNSUPPORTED.code());
            }
            assertThat(Sql.column(client, "SELECT k FROM parents")).hasSize(3);
        }
    }

    @Test
    void aWriteThatChangesTheCopiesDifferentlyIsUndone() throws SQLException {
        proxy.execute("CREATE TABLE copied (id INT PRIMARY KEY, v INT)", "INSERT INTO copied VALUES (1, 0)");
        cluster.db1().execute("INSERT INTO shop_3.copied VALUES (2, 0)");
        try (Connection client = proxy.connect()) {
            for (String start : List.of("DO 0", "BEGIN")) {
                Sql.execute(client, start);
                assertThat(Sql.error(client, "UPDATE copied SET v = 1").getErrorCode())
                        .isEqualTo(ErrorCode.COPIES_DIFFER.code());
                Sql.execute(client, "COMMIT");
                assertThat(Sql.column(client, "SELECT v FROM copied")).containsExactly("0");
            }
        }
        assertThat(cluster.db1().column("SELECT v FROM shop_3.copied")).containsOnly("0");
    }
}
