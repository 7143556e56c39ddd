package io.shardline.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.local.DatabaseServer;
import io.shardline.local.Product;
import io.shardline.local.Shop;
import io.shardline.local.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs a proxy under the grants that docs/security.md lists, and no others. */
class PrivilegesIT {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private static List<String> documentedGrants(Product product) throws IOException {
        String page = Files.readString(Path.of("../docs/security.md"));
        int start = page.indexOf("GRANT ");
        String script = page.substring(start, page.indexOf("```", start))
                .replaceAll("(?m)^.*-- " + (product == Product.MARIADB ? "MySQL" : "MariaDB") + "$", "")
                .replaceAll("(?m)^.*-- only for resharding.*$", "")
                .replaceAll("--.*", "")
                .replace("TO shardline", "TO least");
        return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(script);
    }

    @Test
    void theDocumentedGrantsAreEnough() throws Exception {
        DatabaseServer replica = cluster.replica();
        for (DatabaseServer server : List.of(cluster.db0(), cluster.db1())) {
            server.execute("CREATE USER least IDENTIFIED BY '" + DatabaseServer.PROXY.password() + "'");
            documentedGrants(server.product()).forEach(server::execute);
        }
        replica.awaitCaughtUp(cluster.db0());
        TestProxy proxy = cluster.proxy(Shop.rulesWithReplica().replace("user: shardline", "user: least"));

        try (Connection app = proxy.connect()) {
            Shop.load(app);
            Sql.execute(
                    app,
                    "INSERT INTO orders (user_id, merchant_id, amount, created_at) VALUES (1, 1, 1, NOW())",
                    "SELECT COUNT(*) FROM orders a JOIN orders b ON a.merchant_id = b.user_id",
                    "UPDATE users SET balance = balance + 1",
                    "START TRANSACTION WITH CONSISTENT SNAPSHOT",
                    "COMMIT",
                    "CREATE INDEX by_balance ON users (balance)",
                    "CREATE VIEW rich AS SELECT * FROM users WHERE balance > 5",
                    "SELECT * FROM rich",
                    "CREATE TABLE notes (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES notes (id))",
                    "CREATE TABLE copied SELECT user_id FROM users",
                    "RENAME TABLE copied TO kept",
                    "CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n",
                    "CREATE TRIGGER doubling BEFORE INSERT ON notes FOR EACH ROW SET NEW.id = twice(NEW.id)",
                    "CREATE PROCEDURE note() INSERT INTO notes VALUES (1, NULL)",
                    "CALL note()",
                    "CREATE TEMPORARY TABLE basket SELECT * FROM notes",
                    "LOCK TABLES users WRITE",
                    "UNLOCK TABLES",
                    "ANALYZE TABLE users",
                    "SHOW TABLE STATUS",
                    "DROP TABLE kept");
            assertThat(Sql.value(app, "SELECT id FROM basket")).isEqualTo("2");
        }
        try (Connection app = proxy.connect()) {
            Wait.until("the replica serves reads", () -> {
                Sql.execute(app, "SELECT * FROM notes");
                return proxy.metric("shardline_queries_total", "role=replica") > 0;
            });
        }
        assertADeadlockAcrossServersIsBroken(proxy);
    }

    /** Merchant 4 lies on db0, and merchant 2 on db1. */
    private static void assertADeadlockAcrossServersIsBroken(TestProxy proxy) throws Exception {
        String lock = "SELECT 1 FROM merchants WHERE merchant_id = %d FOR UPDATE";
        try (Connection first = proxy.connect();
                Connection second = proxy.connect()) {
            Sql.execute(first, "BEGIN", lock.formatted(4));
            Sql.execute(second, "BEGIN", lock.formatted(2));
            Future<Integer> crossing = Site.inBackground(() -> outcome(first, lock.formatted(2)));

            assertThat(List.of(outcome(second, lock.formatted(4)), crossing.get()))
                    .containsExactlyInAnyOrder(0, 1213);
        }
    }

    private static int outcome(Connection connection, String sql) {
        try {
            Sql.execute(connection, sql);
            return 0;
        } catch (SQLException e) {
            return e.getErrorCode();
        }
    }
}
