package io.shardline.it.verify;

import static io.shardline.it.verify.Verified.url;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.it.harness.Sql;
import io.shardline.it.harness.TestCluster;
import io.shardline.it.harness.TestProxy;
import io.shardline.it.harness.TestRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A sharded database as one side, through a proxy or by its rules, and checked against itself. */
class VerifyLayoutsIT {
    private static final String RULES = TestRules.fourShards("""
            layouts:
              by-user: {function: mod, shards: [s0, s1, s2, s3]}
            tables:
              orders: {layout: by-user, key: user_id, indexes: [coupon]}
              events: {layout: by-user, key: id}
              regions: {broadcast: true}
            """);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private TestProxy proxy;
    private String plain;
    private String rules;

    @BeforeEach
    void load() throws SQLException {
        String[] statements = {
            "CREATE TABLE orders (id INT PRIMARY KEY, user_id INT NOT NULL, coupon VARCHAR(9), note TEXT, f FLOAT, at TIMESTAMP NULL)"
                    + " CHARSET utf8mb4 COLLATE utf8mb4_general_ci",
            "CREATE TABLE regions (id INT PRIMARY KEY, name VARCHAR(9))",
            "INSERT INTO regions VALUES (1, 'north'), (2, 'south')",
            IntStream.range(0, 2400)
                    .mapToObj(id -> "(%d, %d, %s, 'é%d', 0.1, '2026-01-01')"
                            .formatted(id, id % 8, id % 100 == 0 ? "'c" + id + "'" : "NULL", id % 3))
                    .collect(Collectors.joining(", ", "INSERT INTO orders VALUES ", ""))
        };
        proxy = cluster.proxy(RULES);
        proxy.execute(statements);
        cluster.reference().execute(Verified.with(List.of("CREATE SCHEMA plain", "USE plain"), statements));
        plain = url(cluster.reference(), "plain");
        String expanded = RULES;
        for (Map.Entry<String, String> variable : cluster.environment().entrySet()) {
            expanded = expanded.replace("${" + variable.getKey() + "}", variable.getValue());
        }
        rules = cluster.scratch().write("expanded.yaml", expanded).toString();
    }

    private List<String> throughProxy(String query) throws SQLException {
        try (Connection connection = proxy.connect()) {
            return Sql.column(connection, query);
        }
    }

    private void changeThePlainSide() {
        cluster.reference()
                .execute(
                        "UPDATE plain.orders SET user_id = 2 WHERE id = 1",
                        "UPDATE plain.orders SET coupon = 'new', note = 'ü' WHERE id = 100",
                        "DELETE FROM plain.orders WHERE id = 200",
                        "INSERT INTO plain.orders (id, user_id, coupon) VALUES (5000, 3, 'z'), (5001, 3, 'z'), (5002, 4, NULL)",
                        "UPDATE plain.regions SET name = 'west' WHERE id = 2");
    }

    private void assertRepaired() throws SQLException {
        assertThat(throughProxy("SELECT id FROM orders WHERE coupon = 'new'")).containsExactly("100");
        assertThat(throughProxy("SELECT user_id FROM orders WHERE id = 1")).containsExactly("2");
        assertThat(cluster.db1().column("SELECT name FROM shop_3.regions WHERE id = 2"))
                .containsExactly("west");
        Verified.atRest("--rules", rules).exits(0);
    }

    @Test
    void aProxyIsAnEndpointLikeAnyOther() throws SQLException {
        for (String level : List.of("count", "aggregate", "checksum")) {
            Verified.atRest("--source", url(proxy), "--target", plain, "--level", level)
                    .exits(0)
                    .omits("differs");
        }
        changeThePlainSide();

        Verified.atRest("--source", plain, "--target", url(proxy), "--repair")
                .exits(0)
                .says("found: 3 missing, 1 extra, 2 changed", "missing range (3 rows after id=2399)");
        assertRepaired();
    }

    @Test
    void theRulesStandForEitherSide() throws IOException, SQLException {
        Verified.atRest("--rules", rules, "--target", plain, "--level", "aggregate")
                .exits(0)
                .omits("differs");
        Verified.atRest(Verified.with(
                        cluster.rulesInEtcd(Files.readString(Path.of(rules))).arguments(), "--target", plain))
                .exits(0);
        Verified.atRest("--source", "rules:" + rules, "--target", "rules:" + rules)
                .exits(0);
        String shard = url(cluster.db1(), "shop_3").replace("127.0.0.1", "localhost");
        Verified.atRest("--rules", rules, "--target", shard, "--repair").complains("share a schema");
        Verified.atRest("--source", url(proxy), "--target", shard, "--repair").complains("could change the source");
        Verified.atRest("--source", shard, "--target", url(proxy), "--repair").complains("could change the source");
        cluster.reference().execute("CREATE SCHEMA shop_3", "CREATE TABLE shop_3.regions LIKE plain.regions");
        Verified.atRest(
                        "--source",
                        url(proxy),
                        "--target",
                        url(cluster.reference(), "shop_3"),
                        "--table",
                        "regions",
                        "--repair")
                .exits(0)
                .says("2 missing");
        changeThePlainSide();

        Verified.atRest("--source", plain, "--rules", rules, "--repair")
                .exits(0)
                .says("the index (coupon) of shop.orders: repaired");
        assertRepaired();
    }

    @Test
    void idsAboveTheTargetsAreWrittenOnlyThroughAProxy() throws SQLException {
        String table = "CREATE TABLE events (id INT AUTO_INCREMENT PRIMARY KEY)";
        proxy.execute(table);
        cluster.reference().execute("USE plain", table, "INSERT INTO events VALUES (7)");

        Verified.atRest("--source", plain, "--rules", rules, "--table", "events", "--repair")
                .complains("repair with a proxy's URL");
        Verified.atRest("--source", plain, "--target", url(proxy), "--table", "events", "--repair")
                .exits(0);

        proxy.execute("INSERT INTO events VALUES (NULL)");
        assertThat(throughProxy("SELECT COUNT(*) FROM events WHERE id > 7")).containsExactly("1");
    }

    @Test
    void theCopyThatMostAgreeWithRepairsTheOthers() {
        cluster.db0().execute("UPDATE shop_0.regions SET name = 'bad' WHERE id = 1");

        Verified.atRest("--rules", rules)
                .exits(1)
                .says("the copy shop_0.regions on db0, against shop_1.regions on db0: different");
        Verified.atRest("--rules", rules, "--repair").exits(0);
        assertThat(cluster.db0().column("SELECT name FROM shop_0.regions WHERE id = 1"))
                .containsExactly("north");
    }

    @Test
    void indexEntriesAreMatchedWithTheirRows() throws SQLException {
        cluster.db0()
                .execute(
                        "UPDATE shop_0.orders SET coupon = 'moved' WHERE id = 100",
                        "DELETE FROM shop_0.orders WHERE id = 8",
                        "INSERT INTO shop_1.orders (id, user_id) VALUES (9000, 1)");

        Verified.atRest("--rules", rules)
                .exits(1)
                .says("missing coupon='moved', id=100", "extra coupon='c100', id=100", "extra id=8", "missing id=9000");
        Verified.atRest("--rules", rules, "--repair").exits(0);
        assertThat(throughProxy("SELECT id FROM orders WHERE coupon = 'moved'")).containsExactly("100");
        proxy.execute("INSERT INTO orders (id, user_id) VALUES (8, 3)");
    }

    @Test
    void straysAreMovedButNeverOverAnotherRow() {
        cluster.db0()
                .execute(
                        "INSERT INTO shop_0.orders SELECT * FROM shop_1.orders WHERE id IN (1, 9)",
                        "DELETE FROM shop_1.orders WHERE id = 1");
        Verified.atRest("--rules", rules)
                .exits(1)
                .says("misplaced id=1, user_id=1 lies in shop_0.orders on db0, belongs in shop_1.orders on db0");
        assertThat(Verified.atRest("--rules", rules, "--dry-run").exits(1).out())
                .containsSubsequence("INSERT INTO `shop_1`.`orders`", "DELETE FROM `shop_0`.`orders`");

        Verified.atRest("--rules", rules, "--repair").exits(0);

        assertThat(cluster.db0().column("SELECT id FROM shop_1.orders WHERE id IN (1, 9)"))
                .containsExactly("1", "9");
        assertThat(cluster.db0().column("SELECT id FROM shop_0.orders WHERE user_id = 1"))
                .isEmpty();
        cluster.db0().execute("INSERT INTO shop_0.orders (id, user_id, note) VALUES (9, 1, 'other')");
        Verified.atRest("--rules", rules, "--repair").exits(1).says("there is another with its key");
        assertThat(cluster.db0().column("SELECT note FROM shop_0.orders WHERE id = 9"))
                .containsExactly("other");
        assertThat(cluster.db0().column("SELECT note FROM shop_1.orders WHERE id = 9"))
                .containsExactly("é0");
    }
}
