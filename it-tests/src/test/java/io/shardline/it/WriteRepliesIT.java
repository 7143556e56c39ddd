package io.shardline.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import io.shardline.protocol.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the proxy makes of the servers' replies to a write. */
class WriteRepliesIT {
    @RegisterExtension
    static final TestCluster cluster = new TestCluster();

    private static TestProxy proxy;

    @BeforeAll
    static void start() {
        proxy = cluster.proxy(TestRules.fourShards("tables:\n  copied: {broadcast: true}\n"));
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
